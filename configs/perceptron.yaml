# One hidden layer of three logistic units learns the moons, epoch by epoch.
# With momentum it gets every test row right. Without, it is still at 0.87 to 0.88 after 400 epochs.
title: A three-unit perceptron
split: {test_size: 0.2, stratify: false}
cv: none
scale: false
closeups: [epochs, contours, surface]

datasets:
  moons: {generator: moons, params: {n_samples: 300, noise: 0.2}}

models:
  Perceptron:
    type: mlp
    params:
      hidden_layer_sizes: [3]
      activation: logistic
      solver: sgd
      learning_rate_init: 0.05
      batch_size: 20
      alpha: 0                # no weight penalty
      max_iter: 400
      n_iter_no_change: 400   # run every epoch, also through a plateau
    sweep: {momentum: [0.9, 0]}
