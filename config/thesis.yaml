# The protocol of Atte Lintilä's thesis Kotiloiden luokittelu (2014), at full size.
# The snail table is not public. Whoever has it saves it as resources/snails.csv, then:
#   snakemake --cores 8 --configfile config/thesis.yaml

out: results-thesis

data:
  path: ../resources/snails.csv
  label: Class
  guess_group: false
  keep_copies_together: false
  # All 65, positions in the photo included. The thesis names only 14 of the ImageJ
  # measurements; the other names are inferred, so change them if yours differ.
  features: [
    Rapu, Area, Perim., Width, Height, Major, Minor, Circ., Feret, MinFeret, AR,
    Round, Solidity, X, Y, BX, BY, FeretX, FeretY, Angle, FeretAngle, Mean.gray,
    StdDev.gray, Mode.gray, Min.gray, Max.gray, Median.gray, IntDen.gray, Skew.gray,
    Kurt.gray, XM.gray, YM.gray, Mean.red, StdDev.red, Mode.red, Min.red, Max.red,
    Median.red, IntDen.red, Skew.red, Kurt.red, XM.red, YM.red, Mean.green,
    StdDev.green, Mode.green, Min.green, Max.green, Median.green, IntDen.green,
    Skew.green, Kurt.green, XM.green, YM.green, Mean.blue, StdDev.blue, Mode.blue,
    Min.blue, Max.blue, Median.blue, IntDen.blue, Skew.blue, Kurt.blue, XM.blue,
    YM.blue]

splits: {repeats: 100, test_share: 0.5, stratify: false}
standardize: {yeo_johnson: false}

variables:
  all:
  # The thesis chose both lists with the test rows in view.
  sas_7:
    columns: [Area, Round, Mean.gray, Min.blue, StdDev.red, Max.red, Skew.red]
    on_all_rows: true
  stepclass_11:
    columns: [
      Area, Minor, Min.gray, Min.blue, IntDen.blue, Median.blue, Mean.red, StdDev.red,
      Max.red, Median.green, Skew.green]
    on_all_rows: true
  # The same two selections, made honestly inside each training half.
  stepwise_logit:
  stepwise_lda:

# The defaults of R's nnet, Weka's MultilayerPerceptron, multinom and vglm.
methods:
  network:
    <<: &r
      {decay: 0, max_iterations: 100, tolerance: 1.0e-8, optimizer: bfgs, rescale: false}
    hidden: 14
  network_62: {<<: *r, method: network, hidden: 62, variables: stepclass_11}
  backprop:
  logit: {<<: *r, reference: first}
  logit_newton: {variables: all}

explore:
  pairs: [[Area, Round], [Major, Minor], [Mean.red, Mean.blue], [StdDev.red, Min.blue]]

sweeps:
  hidden: {method: network, setting: hidden, values: 1..14}
  hidden_11_variables:
    {method: network, setting: hidden, values: 1..62, variables: stepclass_11}

subsets: {method: logit, count: 1000, repeats: 100}

duel:
  first: {method: network_62, variables: stepclass_11}
  second: backprop
  repeats: 1000

report: {italic_classes: true}
