# The nearest-neighbour slides, on Anderson's irises:
#   snakemake --cores 8 --configfile config/iris.yaml

out: results-iris

data:
  path: ../resources/iris.csv
  label: Species
  # Two flowers have the same measurements by chance, and the slides split freely.
  keep_copies_together: false

splits: {repeats: 100, test_share: 0.5}
standardize: {yeo_johnson: false}

variables:
  all:
  petals: [Petal.Length, Petal.Width]

methods:
  knn: {k: 5}
  knn_tuned: {method: knn, k: 1..30}
  knn_gower: {method: knn, k: 5, distance: gower}
  knn_weighted: {k: all}

explore:
  pairs: [[Petal.Length, Petal.Width], [Sepal.Length, Sepal.Width]]
  matrix: [Sepal.Length, Sepal.Width, Petal.Length, Petal.Width]

neighbours:
  query: {Petal.Length: 4.6, Petal.Width: 2.0}
  k: 10

sweeps:
  k: {method: knn, setting: k, values: 1..30}

report: {italic_classes: true}
