"""What the jury and the task authors ask of grading: standings, rulings and trials."""
