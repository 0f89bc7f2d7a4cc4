"""The roster, and which seat and home each person on it has."""
