"""Marks that the jury gives by hand, each contestant's own results, and their appeals."""
