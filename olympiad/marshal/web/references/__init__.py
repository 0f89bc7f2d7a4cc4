"""What the gate shows of the references."""
