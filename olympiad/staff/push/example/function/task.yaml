title: Two spirals, on request
run: solution.ipynb
time: 2m
timePerCall: 5s
attempts: 15
baseline: 0.5
target: 1.0
