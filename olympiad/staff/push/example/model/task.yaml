title: Two spirals, as a model
submit: [solution.ipynb, model.py]
run: solution.ipynb
time: 2m
attempts: 15
parts:
  inner: {points: 40, baseline: 0.5, target: 1.0}
  outer: {points: 60, baseline: 0.5, target: 1.0}
