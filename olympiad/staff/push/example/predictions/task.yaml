title: Two spirals
submit: [solution.ipynb]
run: solution.ipynb
output: submission.csv
time: 2m
attempts: 15
better: higher
baseline: 0.5
target: 1.0
