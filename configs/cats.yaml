# Which of 13 cats are of a rare breed? Both kernels get 12 right at C = 10.
# The linear SVM has weights (-0.263, 0.079), intercept 6.000 and 4 support vectors.
title: Rare cats
split: none                 # too few rows to hold any out
cv: none
scale: false
closeups: [margin]          # with the tilted decision plane in 3-D

datasets:
  cats:
    data:
      length: [20, 25, 30, 24, 28, 35, 40, 38, 55, 50, 60, 32, 25]
      whiskers: [10, 20, 40, 18, 30, 10, 20, 30, 25, 28, 30, 18, 25]
      rare: [true, true, true, true, true, false, false, false, false, false, false, false, false]
    target: rare
    predict:                # the first is rare, the second is not
      - {length: 28, whiskers: 25}
      - {length: 45, whiskers: 20}

models:
  Linear SVM:
    type: linear_svm
    sweep: {C: [10, 0.01]}  # a smaller C buys a wider margin with more points that pay a penalty
  RBF SVM: {type: svm, params: {C: 10}}
