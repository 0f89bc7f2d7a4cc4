"""What the marshal knows of the hall as a whole: its seats, its state and its staff."""
