# The example study: ten kinds of leaves, with every analysis of the thesis.
# docs/settings.md lists all settings.

data:
  path: ../resources/leaves.csv
  label: species

splits:
  repeats: 100

variables:
  all:
  stepwise_logit:
  stepwise_lda:
  stepwise_qda:
  # As the thesis selected. It shows how much that flatters.
  lda_on_all_rows: {selection: stepwise_lda, on_all_rows: true}

methods:
  network:
  backprop: {variables: [all, stepwise_logit, stepwise_lda]}
  logit:
  logit_newton: {variables: [all, stepwise_logit]}
  lda:
  qda: {variables: [all, stepwise_qda]}
  knn: {k: [1, 3, 5, 9, 15], variables: [all, stepwise_lda]}
  knn_weighted: {variables: all}
  naive_bayes: {variables: all}
  svm: {variables: all}
  forest: {variables: all}
  average: {variables: all}

explore:
neighbours:
learning_curve:

sweeps:
  hidden: {method: network, setting: hidden, values: 1..14}
  hidden_selected:
    {method: network, setting: hidden, values: 1..62, variables: stepwise_lda}
  k: {method: knn, setting: k, values: 1..30}

subsets: {method: logit, count: 1000, repeats: 20}

duel: {first: network, second: lda, repeats: 1000}
