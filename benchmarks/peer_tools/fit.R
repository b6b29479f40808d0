# Time one of R's classifiers on the splits in a folder; see sides.py for the files.
#   Rscript fit.R FOLDER SPLITS LEAST_SECONDS TOOL [NAME=NUMBER ...]

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
count <- as.integer(arguments[2])
least_seconds <- as.numeric(arguments[3])
tool <- arguments[4]
pairs <- strsplit(arguments[-(1:4)], "=")
given <- setNames(lapply(pairs, \(p) as.numeric(p[2])), sapply(pairs, `[`, 1))

# Each takes a matrix, its cheapest input, and returns the test rows' class numbers.
tools <- list(
  nnet = function(X, y, test, fold) {
    fit <- nnet(X, class.ind(y), size = given$hidden, softmax = TRUE,
                decay = given$decay, maxit = given$max_iterations,
                reltol = given$tolerance, MaxNWts = 1e5, trace = FALSE)
    max.col(predict(fit, test), "first")
  },
  multinom = function(X, y, test, fold) {
    fit <- multinom(y ~ X, decay = given$decay, maxit = given$max_iterations,
                    reltol = given$tolerance, trace = FALSE)
    max.col(cbind(0, cbind(1, test) %*% t(coef(fit))), "first")
  },
  vglm = function(X, y, test, fold) {
    fit <- vglm(y ~ X, multinomial, maxit = given$iterations)
    max.col(cbind(cbind(1, test) %*% coef(fit, matrix = TRUE), 0), "first")
  },
  lda = function(X, y, test, fold) as.integer(predict(lda(X, y), test)$class),
  stepclass = function(X, y, test, fold) {
    kept <- stepclass(X, y, "lda", improvement = given$gain, cv.groups = fold,
                      output = FALSE)$model$nr
    fit <- lda(X[, kept, drop = FALSE], y)
    as.integer(predict(fit, test[, kept, drop = FALSE])$class)
  }
)
package <- c(nnet = "nnet", multinom = "nnet", vglm = "VGAM", lda = "MASS",
             stepclass = "klaR")[[tool]]
suppressMessages(library(package, character.only = TRUE))
options(warn = -1)

read_split <- function(number) {
  read <- \(part) as.matrix(read.csv(file.path(folder, paste0(part, number, ".csv"))))
  training <- read("training")
  last <- ncol(training)
  list(X = training[, -last, drop = FALSE], y = factor(training[, last]),
       test = read("test")[, -last, drop = FALSE], fold = read("fold")[, 1])
}
attempt <- function(split) {
  tryCatch(do.call(tools[[tool]], split) - 1, error = \(e) {
    message(tool, " failed: ", conditionMessage(e))
    -1
  })
}
cpu <- function() sum(proc.time()[1:2])

splits <- lapply(seq_len(count) - 1, read_split)
# R loads and compiles a function on its first calls, so make those on a few columns.
small <- splits[[1]]
few <- seq_len(min(3, ncol(small$X)))
small$X <- small$X[, few, drop = FALSE]
small$test <- small$test[, few, drop = FALSE]
for (call in 1:3) attempt(small)
invisible(gc())

start <- cpu()
passes <- 0
while (passes == 0 || cpu() - start < least_seconds) {
  set.seed(0)
  predicted <- lapply(splits, attempt)
  passes <- passes + 1
}
cat(start, (cpu() - start) / passes / count, "\n")
for (classes in predicted) cat(classes, "\n")
