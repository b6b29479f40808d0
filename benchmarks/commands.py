"""Time every way of calling kotilo but a whole run, on small, long and wide inputs.

    uv run python benchmarks/commands.py [--beside OTHER/bin/python] [WORD ...]

Only the lines whose names hold one of the words are timed. All data but iris is
simulated. A time is the CPU time of the command and all that it starts, on one core.
A call from Python is timed twice in one process, without the workflow that it starts:
the first time includes kotilo's imports.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import product, starmap
from pathlib import Path
from pkgutil import resolve_name

ROOT = Path(__file__).resolve().parents[1]
# Rows and variables. The narrow table trains the model for the tall one.
SHAPES = {"small": (600, 65), "long": (60_000, 65), "wide": (200, 3000)}
SHAPES |= {"tall": (1_000_000, 10), "narrow": (600, 10), "medium": (6000, 65)}
# These have ids, notes, a category, missing cells, many classes and many samples.
UNTIDY = {"mixed": (30_000, 20), "known": (2000, 20)}
SHAPES |= UNTIDY
CLASSES, SAMPLES, MISSING = 40, 500, 0.03
PHOTOS_A_CLASS = 30
QUICK = "--methods lda --repeats 2 --cores 1"
MEASURED = "--set photos.learned=false"
RUN = f"run iris.csv --label Species {QUICK} --out iris"
# What a command needs, by the name of the file or folder that it writes.
MADE_BY = {
    "iris": RUN,
    "study.yaml": "init iris.csv --label Species --methods lda --repeats 2 "
    "--set out=studied",
    "small": "run small.csv --label class --repeats 2 --cores 1 --out small "
    "--methods lda,network,forest,svm,average --set model.method=average",
    "wide": f"run wide.csv --label class {QUICK} --methods logit --out wide",
    "narrow": f"run narrow.csv --label class {QUICK} --out narrow",
    "known": f"run known.csv --label class {QUICK} --out known",
    "seen": f"run photos {QUICK} {MEASURED} --out seen",
    "named.csv": "predict seen/model.kotilo photos --out named.csv",
    **{
        f"named-{name}": f"predict {model}/model.kotilo {name} --out named-{name}"
        for name, model in [
            ("small.csv", "small"),
            ("long.csv", "small"),
            ("wide.csv", "wide"),
            ("mixed.csv", "known"),
            ("mixed.xlsx", "known"),
        ]
    },
}
# The rows that are asked for get names, so that counts have intervals.
REVIEW = (
    "import pandas; t = pandas.read_csv('named-{0}', dtype=str); "
    "t['corrected'] = t['class'].where(t['review'] == 'true'); "
    "t.to_csv('reviewed-{0}', index=False)"
)
REVIEWED = {"small.csv": "small", "long.csv": "small", "mixed.csv": "known"}
MADE_BY |= {f"reviewed-{name}": REVIEW.format(name) for name in REVIEWED}
# What an earlier line or pass left, and would spare the next its work.
LEFT_OVER = ("new.yaml", "names.sqlite", "names.csv", ".*.kotilo", "out.*", ".out.*")
OUT = "--overwrite --cores 1 --out out"
COMMANDS = {
    "--help": "--help",
    "init iris.csv": "init iris.csv --label Species --out new.yaml",
    **{
        f"init {name}": f"init {name} --label class --out new.yaml"
        for name in ("long.csv", "wide.csv", "mixed.csv")
    },
    "check iris.csv": "check iris.csv --label Species",
    **{
        f"check {name}": f"check {name} --label class"
        for name in (
            *("long.csv", "long.parquet", "long.xlsx", "wide.csv"),
            *("tall.csv", "mixed.csv", "mixed.xlsx"),
        )
    },
    "run, up to date": RUN,
    "run, dry": f"{RUN} --dry-run",
    "run, a setting changed": f"{RUN} --set report.decimal_mark=,",
    "snakemake, up to date": "snakemake --configfile study.yaml --cores 1",
    "clean": "clean iris",
    "predict small.csv": f"predict small/model.kotilo small.csv {OUT}.csv",
    **{
        f"predict {shape}.{kind}": f"predict {model}/model.kotilo {shape}.{kind} "
        f"{OUT}.{kind}"
        for shape, model in [
            ("long", "small"),
            ("wide", "wide"),
            ("tall", "narrow"),
            ("mixed", "known"),
        ]
        for kind in ("csv", "parquet", "xlsx")
        if (shape, kind) != ("tall", "xlsx")
    },
    "predict long.csv to xlsx": f"predict small/model.kotilo long.csv {OUT}.xlsx",
    "count small.csv": f"count small/model.kotilo small.csv {OUT}.csv",
    "count long.csv": f"count small/model.kotilo long.csv --sample jar {OUT}.csv",
    "count wide.csv": f"count wide/model.kotilo wide.csv {OUT}.csv",
    "count mixed.csv": f"count known/model.kotilo mixed.csv --sample jar {OUT}.csv",
    **{
        f"count reviewed {name}": f"count {model}/model.kotilo reviewed-{name} "
        f"{'' if name == 'small.csv' else '--sample jar'} {OUT}.csv"
        for name, model in REVIEWED.items()
    },
    **{
        f"merge {name}": f"merge study.yaml reviewed-{name} --as Aino"
        for name in ("small.csv", "long.csv")
    },
    **{
        f"review {name}": f"review {model}/model.kotilo named-{name} --no-browser"
        for name, model in [
            *REVIEWED.items(),
            ("wide.csv", "wide"),
            ("mixed.xlsx", "known"),
        ]
    },
    "check photos": f"check photos {MEASURED}",
    "measure photos": f"measure photos {OUT}.csv",
    "predict photos": f"predict seen/model.kotilo photos {OUT}.csv",
    "review photos": "review seen/model.kotilo named.csv --photos photos --no-browser",
    "label photos": f"label photos --out names.csv {MEASURED} --cores 1 --no-browser",
}
# What goes before a line, untimed, so that it finds the cache as its name says.
BEFORE = {
    "run, up to date": [RUN],
    "run, a setting changed": [RUN, "clean iris"],
    "snakemake, up to date": ["run study.yaml --cores 1"],
}
# What is ready beforehand, and the call.
READ = "table = pandas.read_csv('{}')".format
CALLS = {
    "kotilo.run": (
        READ("iris.csv"),
        "kotilo.run(table, 'Species', methods=['lda'], repeats=2, out='frame')",
    ),
    "kotilo.predict by path": (
        READ("narrow.csv"),
        "kotilo.predict('narrow/model.kotilo', table)",
    ),
    "kotilo.load results": ("", "kotilo.load('iris').tables['errors']"),
    "kotilo.load model": ("", "kotilo.load('small/model.kotilo')"),
    "results.figure": ("", "kotilo.load('iris').figure('ranking')"),
    **{
        f"{call} {shape}": (
            f"{READ(f'{shape}.csv')}; model = kotilo.load('{model}/model.kotilo')",
            f"{call}(table)" if call == "model.predict" else f"{call}(model, table)",
        )
        for call in ("model.predict", "kotilo.predict", "kotilo.count")
        for shape, model in [
            ("small", "small"),
            ("long", "small"),
            ("wide", "wide"),
            ("mixed", "known"),
        ]
    },
    "kotilo.measure": ("", "kotilo.measure('photos', learned=False)"),
}
TWICE = """import kotilo, pandas, time
{}
for _ in range(2):
    started = time.process_time()
    {}
    print('Took', time.process_time() - started)
"""
# kotilo's method, and scikit-learn's nearest classifier.
ESTIMATORS = {
    "lda": "discriminant_analysis:LinearDiscriminantAnalysis",
    "qda": "discriminant_analysis:QuadraticDiscriminantAnalysis",
    "logit": "linear_model:LogisticRegression",
    "naive_bayes": "naive_bayes:GaussianNB",
    "knn": "neighbors:KNeighborsClassifier",
    "forest": "ensemble:ExtraTreesClassifier",
    "svm": "svm:SVC",
    "network": "neural_network:MLPClassifier",
}
PEER_SETTINGS = {"svm": {"probability": True}}
PEER_SETTINGS |= {"qda": {"solver": "eigen", "shrinkage": 0.5}}


def simulated_table(shape):
    import numpy as np
    import pandas as pd

    rows, columns = SHAPES[shape]
    classes, apart, jars = ["alba", "bruna", "cana", "dura"], 2, 20
    if shape in UNTIDY:
        classes, apart, jars = [f"Taxon {n} sp." for n in range(CLASSES)], 5, SAMPLES
    means = np.random.default_rng(0).normal(size=(len(classes), columns))
    rng = np.random.default_rng(rows)
    y = rng.integers(len(classes), size=rows)
    X = 10 + means[y] * apart / columns**0.5 + rng.normal(size=(rows, columns))
    table = pd.DataFrame(X.round(4)).add_prefix("v")
    table["class"] = np.array(classes)[y]
    table["jar"] = [f"jar {n}" for n in rng.integers(jars, size=rows)]
    return table


def untidy(table):
    import numpy as np

    rng, measured = np.random.default_rng(1), table.filter(like="v")
    notes = rng.choice(["", "", "broken", "pää & häntä", "see the photo"], len(table))
    return table.assign(
        **measured.mask(rng.random(measured.shape) < MISSING),
        id=[f"KO-{len(table)}-{n:05}" for n in table.index],
        colour=rng.choice(["pale", "dark", "ruskea", "vihreä"], len(table)),
        notes=notes,
    )


def write_input(path):
    if path.name == "photos":
        sys.path.append(str(ROOT / "tests"))
        from simulated_photos import write_photos

        write_photos(path, PHOTOS_A_CLASS, size=(1280, 960))
    elif path.name == "iris.csv":
        path.write_bytes((ROOT / "resources/iris.csv").read_bytes())
    else:
        from kotilo.tables.write import write

        table = simulated_table(path.stem)
        if path.stem not in ("long", "mixed"):
            del table["jar"]
        write(path, [untidy(table) if path.stem in UNTIDY else table])


def fit_and_predict(method, shape, is_peer):
    """Return the median CPU time of a fit to half a table, and of naming the rest."""
    import numpy as np

    from kotilo.estimators import estimator

    table = simulated_table(shape)
    X, y = table.filter(like="v").to_numpy() - 10, table["class"].to_numpy(str)
    make = partial(estimator, method)
    if is_peer:
        settings = PEER_SETTINGS.get(method, {})
        make = partial(resolve_name(f"sklearn.{ESTIMATORS[method]}"), **settings)
    if not is_peer:
        make().fit(X[::2], y[::2]).predict_proba(X[1::2])  # Loads its kernels.
    passes = []
    while len(passes) < 9 and np.sum(passes) < 0.3:
        started = time.process_time()
        fitted = make().fit(X[::2], y[::2])
        between = time.process_time()
        named = fitted.classes_[fitted.predict_proba(X[1::2]).argmax(axis=1)]
        passes.append((between - started, time.process_time() - between))
    fit, predict = 1000 * np.median(passes, axis=0)
    return f"{fit:.1f} + {predict:.1f} ms, {(named != y[1::2]).mean():.3f}"


class Install:
    """A kotilo, with a folder of its own in which the inputs are linked."""

    def __init__(self, python, folder, inputs):
        self.python, self.folder, self.inputs = str(python), folder, inputs
        self.is_other = self.python != sys.executable
        self.environment = os.environ | {"OMP_NUM_THREADS": "1"}
        self.environment |= {"OPENBLAS_NUM_THREADS": "1"}
        if self.is_other:
            self.environment.pop("PYTHONPATH", None)
        folder.mkdir(exist_ok=True)

    def words(self, command):
        if command.startswith("import"):
            return [self.python, "-c", command]
        if self.is_other:  # An older release has no learned features to turn off.
            command = command.replace(MEASURED, "")
        words = command.split()
        if words[0] != "snakemake":
            return [self.python, "-m", "kotilo", *words]
        checkout = Path(self.python).parents[2] if self.is_other else ROOT
        return [self.python, "-m", *words, "--snakefile", str(checkout / "Snakefile")]

    def provide(self, command):
        words = re.findall(r"'(.*?)'", command) or command.split()
        names = [word.partition("/")[0] for word in words]
        for name in names:
            place, shape = self.folder / name, name.partition(".")[0]
            if place.exists():
                continue
            if name in ("photos", "iris.csv") or ("." in name and shape in SHAPES):
                if not (self.inputs / name).exists():
                    # Apart, since a child's peak memory is at least its parent's.
                    own = [sys.executable, __file__, "--write", self.inputs / name]
                    subprocess.run(own, check=True)
                place.symlink_to(self.inputs / name)
            elif MADE_BY.get(name, command) != command:
                self.time(MADE_BY[name])

    def tidy_up(self):
        for left in (path for name in LEFT_OVER for path in self.folder.glob(name)):
            shutil.rmtree(left) if left.is_dir() else left.unlink()

    def time(self, command):
        """Return CPU seconds and peak MB, or a dash if this kotilo cannot do it."""
        self.provide(command)
        with subprocess.Popen(
            self.words(command),
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            printed = []
            for line in process.stdout:
                printed.append(line)
                if line.startswith("Open http"):
                    if not self.is_other:  # Whose page may ask in other words.
                        open_page(line.split()[1])
                    process.terminate()
            _, status, usage = os.wait4(process.pid, 0)
        if status and not self.is_other:
            sys.exit(f"kotilo {command} failed:\n{''.join(printed)}")
        per_mb = 1e6 if sys.platform == "darwin" else 1e3
        calls = [float(line.split()[1]) for line in printed if line.startswith("Took")]
        seconds = ", ".join(f"{each:.2f}" for each in calls or [sum(usage[:2])])
        return "-" if status else f"{seconds} s {usage.ru_maxrss / per_mb:5.0f} MB"

    def time_estimators(self, cases, is_peer=False):
        fits = json.dumps([[*case, is_peer] for case in cases])
        command = [self.python, "-W", "ignore", __file__, "--fit", fits]
        printed = subprocess.check_output(command, env=self.environment, text=True)
        return printed.splitlines()


def open_page(address):
    from served_page import Served

    person = Served(None, address).person()
    sections = person.ask("listing")["sections"]
    person.ask("tiles", keys=[key for own in sections for key in own["keys"]][:100])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--beside", type=Path, help="the Python of another checkout")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs and models")
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--fit", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        return write_input(options.write)
    if options.fit:
        timed = starmap(fit_and_predict, json.loads(options.fit))
        return print(*timed, sep="\n")

    def is_asked(name):
        return any(word in name for word in options.words)

    def show(name, cells):
        print(f"{name:26}", *(f"{cell:>28}" for cell in cells), flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        pythons = {"this": sys.executable}
        pythons |= {"beside": options.beside.absolute()} if options.beside else {}
        installs = [Install(p, folder / side, folder) for side, p in pythons.items()]
        show("", pythons)
        commands = COMMANDS | {name: TWICE.format(*own) for name, own in CALLS.items()}
        for name in filter(is_asked, commands):
            for install in installs:
                install.provide(commands[name])
                install.tidy_up()
                for command in BEFORE.get(name, ()):
                    install.time(command)
            show(name, [install.time(commands[name]) for install in installs])
        cases = product(ESTIMATORS, ("small", "medium", "wide", "known"))
        # scikit-learn's takes 13 s, over a covariance of 3,000 variables per class.
        cases = (case for case in cases if case != ("qda", "wide"))
        if cases := [c for c in cases if is_asked(f"estimator {' '.join(c)}")]:
            columns = [install.time_estimators(cases) for install in installs]
            columns.append(installs[0].time_estimators(cases, is_peer=True))
            show("fit + predict_proba, error", [*pythons, "scikit-learn"])
            for case, *cells in zip(cases, *columns, strict=True):
                show(" ".join(case), cells)


if __name__ == "__main__":
    main()
