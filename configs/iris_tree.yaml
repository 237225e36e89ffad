# A decision tree on iris, under gini and under entropy. Both get 29 of the 30 test rows right.
# The root holds 40 rows of each species: gini 0.667, entropy 1.585 bits. Its question isolates
# setosa and leaves two equal classes: gini 0.5, entropy 1.
title: A decision tree on iris
seed: 1
split: {test_size: 0.2, stratify: true}
closeups: [search]

datasets:
  iris: {builtin: iris}

models:
  Tree:
    type: decision_tree
    sweep: {criterion: [gini, entropy]}     # one model for each, side by side
  Chosen tree:
    type: decision_tree
    search: {criterion: [gini, entropy]}    # cross-validation on the training rows picks one
