"""Halves the range with each guess."""

low = guess = high = 0
while (hint := input()) != "done":
    if hint == "new":
        low, high = 1, 100
    elif hint == "higher":
        low = guess + 1
    else:
        high = guess - 1
    print(guess := (low + high) // 2)
