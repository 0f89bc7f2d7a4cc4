"""The plan: the seats, logins and capacity that follow from the stack file and the roster."""
