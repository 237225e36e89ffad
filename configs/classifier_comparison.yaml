# scikit-learn's "Classifier comparison" example, on its moons and its circles.
title: Classifier comparison
seed: 42
split: {test_size: 0.4, stratify: false}

datasets:
  moons: {generator: moons, params: {n_samples: 100, noise: 0.3, random_state: 0}}
  circles: {generator: circles, params: {n_samples: 100, noise: 0.2, factor: 0.5, random_state: 1}}

models:
  Nearest neighbours: {type: knn, params: {n_neighbors: 3}}
  Linear SVM: {type: linear_svm, params: {C: 0.025}}
  RBF SVM: {type: svm, params: {gamma: 2}}
  Decision tree: {type: decision_tree, params: {max_depth: 5}}
  Random forest: {type: random_forest, params: {n_estimators: 10, max_depth: 5, max_features: 1}}
  Neural network: {type: mlp, params: {alpha: 1, max_iter: 1000}}
  AdaBoost: {type: adaboost}
  Naive Bayes: {type: naive_bayes}
  QDA: {type: qda}
