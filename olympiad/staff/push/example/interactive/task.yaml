title: Guess the number
run: solution.py
time: 1m
timePerCall: 2s
attempts: 15
better: lower
baseline: 50
target: 6
