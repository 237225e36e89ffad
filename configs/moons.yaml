# Four algorithms on two interleaved half moons.
# Logistic regression draws a straight line, the SVM a smooth curve, the tree steps parallel to
# the axes, and the forest softer steps. Test / train accuracy: 0.92 / 0.82, 1.00 / 1.00,
# 0.99 / 1.00 and 1.00 / 1.00.
title: Four algorithms on moons
seed: 123                   # of the data, the split and the models
split: {test_size: 0.5, stratify: false}
scale: false
closeups: all               # with the lines at probability 0.1, 0.5 and 0.9, and 3-D surfaces

datasets:
  moons: {generator: moons, params: {n_samples: 200, noise: 0.05}}

models:
  Logistic regression: {type: logistic_regression}
  RBF SVM: {type: svm}      # it has no probability, so its shading is the decision function
  Decision tree: {type: decision_tree}
  Random forest: {type: random_forest}
