"""The ways to select variables. As with methods, no job that fits imports the list."""

SELECTIONS = ("stepwise_logit", "stepwise_lda", "stepwise_qda")
