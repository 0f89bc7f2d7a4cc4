"""The organiser's side of a round: talking to the marshal."""
