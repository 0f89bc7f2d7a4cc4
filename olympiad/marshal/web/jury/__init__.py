"""The jury's part of the desk: standings, rulings, marks and appeals."""
