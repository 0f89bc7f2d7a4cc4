"""What a contestant's browser meets: the login, the door to the seat, and the panel."""
