# A linear model of three classes. Each class has a score w·x + b, but the line where that score
# is zero is not the boundary. The boundary is made of the three lines where two classes are
# equally likely, and they meet in one point.
# Weights: (0.054, 1.010), (0.497, -0.470), (-0.551, -0.540). Intercepts: -3.128, 1.266, 1.862.
title: Three linear classes
split: none
cv: none
scale: false
closeups: [linear, contours, surface]

datasets:
  blobs: {generator: blobs, params: {n_samples: 100, random_state: 8}}

models:
  # A Keras network of one softmax layer is the same kind of model: see docs/models.md.
  Logistic regression: {type: logistic_regression}
