"""Tries every number in turn. You can do much better."""

guess = 0
while (hint := input()) != "done":
    guess = 1 if hint == "new" else guess + 1
    print(guess)
