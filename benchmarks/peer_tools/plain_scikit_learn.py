"""The default methods on the leaves, as a user of scikit-learn would script them.

    python plain_scikit_learn.py resources/leaves.csv results/tables/predictions.parquet

It takes its splits from kotilo's predictions, and draws and saves nothing. Its backprop
moves after 200 rows rather than after each, which is over a hundred times less work.
"""

import sys
import time
import warnings
from collections import defaultdict

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer, StandardScaler
from sklearn.svm import SVC

METHODS = {
    "network": MLPClassifier([30], "logistic", solver="lbfgs", alpha=0.2),
    "backprop": MLPClassifier(
        [29],
        "logistic",
        solver="sgd",
        learning_rate_init=0.3,
        momentum=0.2,
        max_iter=500,
    ),
    "logit": LogisticRegression(C=5),
    "knn": KNeighborsClassifier(),
    "lda": LinearDiscriminantAnalysis(solver="eigen", shrinkage="auto"),
    "qda": QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.1),
    "svm": CalibratedClassifierCV(SVC(C=10), cv=3, ensemble=False),
    "forest": ExtraTreesClassifier(150),
}
AVERAGED = ["lda", "qda", "svm", "forest", "network"]


def main() -> None:
    leaves = pd.read_csv(sys.argv[1])
    X, y = leaves.drop(columns="species").to_numpy(), leaves["species"].to_numpy(str)
    tested = pd.read_parquet(sys.argv[2], filters=[("experiment", "==", "lda")])
    seconds, errors = defaultdict(float), defaultdict(list)
    for _, ids in tested.groupby("split")["id"]:
        test = np.isin(np.arange(len(y)) + 1, ids.astype(int))
        started = time.process_time()
        Z = (
            make_pipeline(StandardScaler(), PowerTransformer())
            .fit(X[~test])
            .transform(X)
        )
        seconds["scaling"] += time.process_time() - started
        found = {}
        for name, method in METHODS.items():
            started = time.process_time()
            found[name] = method.fit(Z[~test], y[~test]).predict_proba(Z[test])
            seconds[name] += time.process_time() - started
        found["average"] = np.mean([found[name] for name in AVERAGED], axis=0)
        for name, probabilities in found.items():
            errors[name].append(
                np.mean(np.unique(y)[probabilities.argmax(1)] != y[test])
            )
    table = pd.DataFrame({"seconds": seconds, "error": pd.DataFrame(errors).mean()})
    print(table.round(3).to_string())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
