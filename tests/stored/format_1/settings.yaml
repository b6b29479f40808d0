format: 1
data:
  missing: []
  path: data.csv
  label: species
  group: lake
  guess_group: true
  features: []
  include: []
  exclude: []
  categorical: [shell]
  merge: {}
  leave_out: []
  letter_case: auto
  keep_copies_together: true
  smallest_class: 4
corrections: []
splits: {repeats: 3, test_share: 0.5, seed: 1, stratify: true}
standardize: {enabled: true, yeo_johnson: true}
methods:
  forest:
    variables: [all]
    trees: 10
  network:
    variables: [all]
    hidden: 3
  knn:
    variables: [all]
    k: [3, 7]
    distance: gower
  average:
    variables: [chosen]
    members: [network, backprop, logit, logit_newton, knn, knn_weighted, lda, qda,
      naive_bayes, svm, forest, majority]
variables:
  all: {}
  chosen: {selection: stepwise_logit, enter: 0.5, stay: 0.6}
  two:
    columns: [v0, v1]
tuning: {folds: 5}
explore:
  pairs: []
  matrix: []
neighbours:
  query: {}
  k: 10
sweeps:
  k:
    method: knn
    setting: k
    values: [1, 2, 3]
    variables: all
subsets: {method: logit, count: 5}
duel:
  first: {method: knn, variables: all}
  second: {method: lda, variables: two}
  repeats: 4
learning_curve: {repeats: 3}
doubtful: {wrong_share: 0.9}
model: {method: average, accuracy: 0.9, folds: 10, repeats: 3}
report: {decimal_mark: ., italic_classes: false, svg: false, dpi: 200}
