"""The commands for after a round: collecting, grading, appeals, results and wiping."""
