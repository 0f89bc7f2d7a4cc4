title: Two spirals
submit: [solution.ipynb]
run: solution.ipynb
output: submission.csv
time: 2m
attempts: 15
better: higher
