"""`olympiad similar`: the pairs of contestants whose work is most alike."""
