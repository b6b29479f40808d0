"""Run one side of a case: kotilo, scikit-learn, R or Weka.

Every side warms up, then fits each training half and names its test rows. Other
programs read the splits from files, and print their seconds of start-up and per fit,
then a line of classes per split, or -1 where the fit failed.
"""

import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
from peer_tools.cases import Case
from peer_tools.tables import Split

from kotilo.methods import lda, lookup
from kotilo.methods.contract import Training
from kotilo.selection import stepwise_lda

HERE = Path(__file__).parent
LEAST_SECONDS = 0.4
"""Either side repeats its pass over the splits until it has taken this long."""
R_PACKAGES = {
    "nnet": ("nnet", "apt install r-cran-nnet"),
    "multinom": ("nnet", "apt install r-cran-nnet"),
    "vglm": ("VGAM", "apt install r-cran-vgam"),
    "lda": ("MASS", "apt install r-cran-mass"),
    "stepclass": (
        "klaR",
        "micromamba create -p DIR -c conda-forge r-klar, "
        "and give --klar-rscript DIR/bin/Rscript",
    ),
}
Classify = Callable[[Split, int], np.ndarray]


class Missing(Exception):
    """A peer is not installed. The message says how to get it."""


@dataclass(frozen=True)
class Timing:
    start_up: float
    seconds: float
    predicted: list[np.ndarray]

    @property
    def failed(self) -> int:
        return sum(classes[0] < 0 for classes in self.predicted)

    def errors(self, splits: list[Split]) -> np.ndarray:
        """Return each split's test error; a failed fit names the largest class."""
        errors = []
        for classes, split in zip(self.predicted, splits, strict=True):
            named = classes if classes[0] >= 0 else np.bincount(split.y).argmax()
            errors.append(np.mean(named != split.truth))
        return np.array(errors)


@dataclass(frozen=True)
class Peers:
    rscript: str
    klar_rscript: str
    weka_jar: Path

    def version(self, peer: str) -> str:
        if peer == "MLPClassifier":
            return f"scikit-learn {version('scikit-learn')}"
        if peer == "Weka":
            if not (shutil.which("javac") and self.weka_jar.exists()):
                raise Missing("apt install weka default-jdk, or give --weka-jar")
            weka = _output("java", "-cp", self.weka_jar, "weka.core.Version").split()[0]
            return f"Weka {weka} on {_output('java', '--version').splitlines()[0]}"
        package, remedy = R_PACKAGES[peer]
        code = (
            f"if (requireNamespace('{package}', quietly = TRUE)) cat('{package}', "
            f"format(packageVersion('{package}')), 'on R', format(getRversion()), "
            "'with', basename(extSoftVersion()[['BLAS']]))"
        )
        rscript = shutil.which(self._rscript(peer))
        if not (found := rscript and _output(rscript, "-e", code)):
            raise Missing(remedy)
        return found

    def run(self, case: Case, splits: list[Split]) -> Timing:
        if case.peer == "MLPClassifier":
            return _time(_mlp(case), splits)
        with tempfile.TemporaryDirectory() as folder:
            _write(splits, Path(folder))
            if case.peer == "Weka":
                printed = _output(
                    *("java", "-XX:+UseSerialGC", "-Djava.awt.headless=true"),
                    *("-cp", self.weka_jar, HERE / "FitWeka.java"),
                    *(folder, len(splits), case.settings["epochs"]),
                )
            else:
                numbers = {k: v for k, v in case.settings.items() if type(v) is not str}
                printed = _output(
                    *(self._rscript(case.peer), HERE / "fit.R", folder, len(splits)),
                    *(LEAST_SECONDS, case.peer),
                    *(f"{k}={v}" for k, v in numbers.items()),
                )
        times, *lines = (line.split() for line in printed.splitlines())
        return Timing(*map(float, times), [np.array(line, int) for line in lines])

    def _rscript(self, peer: str) -> str:
        return self.klar_rscript if peer == "stepclass" else self.rscript


def run_kotilo(case: Case, splits: list[Split]) -> Timing:
    selects = case.method == "stepwise_lda"
    module = stepwise_lda if selects else lookup.load(case.method)

    def classify(split: Split, seed: int) -> np.ndarray:
        training, rng = Training.of(split.X, split.y), np.random.default_rng(seed)
        settings = module.Settings(**case.settings)
        if not selects:
            fit = module.fit(training, settings, rng)
            return module.predict(fit.arrays, split.test).argmax(axis=1)
        kept = list(module.select(training, settings, rng, split.fold).columns)
        training = Training.of(split.X[:, kept], split.y)
        fit = lda.fit(training, lda.Settings(shrinkage=0), rng)
        return lda.predict(fit.arrays, split.test[:, kept]).argmax(axis=1)

    return _time(classify, splits)


def _mlp(case: Case) -> Classify:
    def classify(split: Split, seed: int) -> np.ndarray:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        network = MLPClassifier(
            (case.settings["hidden"],),
            activation="logistic",
            solver="lbfgs",
            alpha=2 * case.settings["decay"],
            # kotilo, like R, counts the start as an iteration.
            max_iter=case.settings["max_iterations"] - 1,
            tol=case.settings["gradient_tolerance"],
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return network.fit(split.X, split.y).predict(split.test)

    return classify


def _time(classify: Classify, splits: list[Split]) -> Timing:
    from threadpoolctl import threadpool_limits

    before = time.process_time()
    with threadpool_limits(1):
        classify(splits[0], 0)
    # Limited anew, since the first fit may have loaded another BLAS.
    with threadpool_limits(1):
        start, passes = time.process_time(), 0
        while not passes or time.process_time() - start < LEAST_SECONDS:
            predicted = [classify(split, seed) for seed, split in enumerate(splits)]
            passes += 1
        seconds = (time.process_time() - start) / passes / len(splits)
    return Timing(start - before, seconds, predicted)


def _write(splits: list[Split], folder: Path) -> None:
    """Write each half as CSV and as ARFF, the class last, with every digit."""
    for number, split in enumerate(splits):
        names = [f"v{column}" for column in range(split.X.shape[1])]
        classes = ",".join(map(str, np.unique(split.y)))
        arff = [f"@attribute {name} numeric" for name in names]
        arff = ["@relation half", *arff, f"@attribute y {{{classes}}}", "@data"]
        headers = {"csv": ",".join([*names, "y"]), "arff": "\n".join(arff)}
        # The test rows' classes stay here.
        halves = {"training": (split.X, split.y), "test": (split.test, 0 * split.truth)}
        for half, parts in halves.items():
            rows = np.column_stack(parts).tolist()
            text = "\n".join(",".join(f"{x:.17g}" for x in row) for row in rows)
            for suffix, header in headers.items():
                (folder / f"{half}{number}.{suffix}").write_text(f"{header}\n{text}\n")
        path = folder / f"fold{number}.csv"
        np.savetxt(path, split.fold, "%d", header="fold", comments="")


def _output(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)
