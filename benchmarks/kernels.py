"""Time the compiled methods, and show how much of the processor they use.

    python benchmarks/kernels.py [--scale]

All tables are simulated. Times are CPU times of whole fits on one thread. Set
NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=+avx2,+fma to run as an AVX2 processor would.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any
from unittest import mock

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_name
from threadpoolctl import threadpool_limits

from kotilo.methods import backprop, logit, network
from kotilo.methods.contract import Training
from kotilo.methods.kernels import online, quasi_newton
from kotilo.methods.kernels.vector import GROUP, LANES, fma, load, store

AS_IN_R = {"decay": 0, "max_iterations": 100, "tolerance": 1e-8, "optimizer": "bfgs"}
LIMITED = {"decay": 0.1, "max_iterations": 100, "tolerance": 1e-8}
CASES: list[tuple[str, ModuleType, int, dict[str, Any]]] = [
    ("network, 14 units, as nnet", network, 65, AS_IN_R | {"hidden": 14}),
    ("network, 62 units, as nnet", network, 11, AS_IN_R | {"hidden": 62}),
    ("network, 14 units, 100 L-BFGS", network, 65, LIMITED | {"hidden": 14}),
    ("network, 62 units, 100 L-BFGS", network, 11, LIMITED | {"hidden": 62}),
    ("network, defaults", network, 65, {}),
    ("logit, as multinom", logit, 65, AS_IN_R | {"reference": "first"}),
    ("logit, defaults", logit, 65, {}),
    ("backprop, as Weka", backprop, 65, {}),
]
FIRST_FITS = """
import time
import numpy as np
from kotilo.methods import backprop, logit, network
from kotilo.methods.contract import Training
start = time.process_time()
for method in (network, logit, backprop):
    training = Training.of(np.eye(2), np.arange(2))
    method.fit(training, method.Settings(), np.random.default_rng(0))
print(time.process_time() - start)
"""


def simulate(rows: int, columns: int, classes: int) -> Training:
    """Return overlapping classes whose variables share eight factors."""
    rng = np.random.default_rng(0)
    y = np.arange(rows) % classes
    factors = rng.normal(size=(classes, 8))[y] * 0.7 + rng.normal(size=(rows, 8))
    X = factors @ rng.normal(size=(8, columns)) + rng.normal(0, 0.3, (rows, columns))
    return Training.of((X - X.mean(0)) / X.std(0, ddof=1), y)


def seconds(work: Callable[[], Any], repeats: int) -> list[float]:
    taken = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        taken.append(time.process_time() - start)
    return taken


@numba.njit
def multiply_and_add(x: np.ndarray, rounds: int) -> None:
    """Keep the multipliers busy with independent chains that stay in registers."""
    a, b = load(x, (0, 0), GROUP), load(x, (1, 0), GROUP)
    c, d = load(x, (2, 0), GROUP), load(x, (3, 0), GROUP)
    e, factor = load(x, (4, 0), GROUP), x[5, 0]
    for _ in range(rounds):
        a, b = fma(a, factor, factor), fma(b, factor, factor)
        c, d = fma(c, factor, factor), fma(d, factor, factor)
        e = fma(e, factor, factor)
    store(x, (0, 0), a + b + c + d + e)


def peak_flops() -> float:
    x, rounds = np.full((6, GROUP * LANES), 0.5, np.float32), 2_000_000
    best = min(seconds(partial(multiply_and_add, x, rounds), 10))
    return 2 * 5 * GROUP * LANES * rounds / best


def useful_flops(method: ModuleType, training: Training, settings: Any) -> float:
    """Count arithmetic on weights: no padding, exp, optimiser or rejected step."""
    minimize, minima = quasi_newton.minimize, []

    def watched(*args: Any, **kwargs: Any) -> Any:
        minima.append(minimize(*args, **kwargs))
        return minima[-1]

    with mock.patch.object(quasi_newton, "minimize", watched):
        fit = method.fit(training, settings, np.random.default_rng(0))
    if method is backprop:
        # A weight takes 2 operations forward and 4 to move, and 2 more to pass back.
        sizes = [fit.arrays[f"weights_{i}"].size for i in range(2)]
        return (6 * sizes[0] + 8 * sizes[1]) * len(training.y) * settings.epochs
    first, *rest = (layer.size for layer in minima[0].layers)
    return (4 * first + 6 * sum(rest)) * len(training.y) * minima[0].gradients


def report_speed() -> None:
    peak = peak_flops()
    print(f"Measured float32 peak: {peak / 1e9:.0f} GFLOP/s\n")
    print(f"{'297 rows, 4 classes':32}variables  ms a fit  GFLOP/s  of peak")
    for name, method, columns, values in CASES:
        training, settings = simulate(297, columns, 4), method.Settings(**values)
        flops = useful_flops(method, training, settings)

        def fit(method=method, training=training, settings=settings) -> None:
            method.fit(training, settings, np.random.default_rng(0))

        taken = float(np.median(seconds(fit, 21)))
        rate = flops / taken
        shown = f"{taken * 1e3:10.2f}{rate / 1e9:9.0f}{rate / peak:9.0%}"
        print(f"{name:32}{columns:9}{shown}")


def report_instructions() -> None:
    """Count float arithmetic in the kernels' x86 or ARM assembly, by register."""
    x86, arm = r"\tv?(?:fn?m\w+|add|sub|mul|div)", r"\tf(?:ml[as]|madd|add|sub|mul|div)"
    kinds = {
        "512-bit": rf"{x86}p[sd]\t.*%zmm",
        "256-bit": rf"{x86}p[sd]\t.*%ymm",
        "128-bit": rf"{x86}p[sd]\t.*%xmm|{arm}\b.*\.(?:4s|2d)",
        "scalar": rf"{x86}s[sd]\t|{arm}\t[sd]\d",
    }
    print(f"\n{'Arithmetic instructions':24}" + "".join(f"{k:>9}" for k in kinds))
    for name, kernel in (
        ("network, logit", quasi_newton._descend),
        ("backprop", online.run_epochs),
    ):
        # Stored machine code cannot be inspected, so compile it again.
        fresh = numba.jit(**kernel.targetoptions)(kernel.py_func)
        fresh.compile(kernel.signatures[0])
        assembly = fresh.inspect_asm(kernel.signatures[0])
        counts = [len(re.findall(kind, assembly, re.M)) for kind in kinds.values()]
        print(f"{name:24}" + "".join(f"{count:9}" for count in counts))


def report_start_up() -> None:
    print()
    with tempfile.TemporaryDirectory() as folder:
        for what in ("compiling, once", "loading, in later jobs"):
            taken = subprocess.check_output(
                [sys.executable, "-c", FIRST_FITS],
                env=os.environ | {"NUMBA_CACHE_DIR": folder},
            )
            print(f"Importing numba and {what}: {float(taken):.2f} s")


def report_scale() -> None:
    print("\nDefault fits\n  rows  variables  classes  method      seconds  peak MB")
    shapes = [
        (600, 65, 4),
        (6000, 65, 4),
        (60000, 65, 4),
        (600, 650, 4),
        (6000, 65, 50),
    ]
    for rows, columns, classes in shapes:
        training = simulate(rows, columns, classes)
        for method in (logit, network, backprop):
            rng = np.random.default_rng(0)
            tracemalloc.start()
            [taken] = seconds(partial(method.fit, training, method.Settings(), rng), 1)
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            name = method.__name__.rpartition(".")[2]
            print(f"{rows:6}{columns:11}{classes:9}  {name:10}{taken:9.3f}{peak:9.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", action="store_true", help="also fit large tables")
    scale = parser.parse_args().scale
    print(f"Compiled for {os.environ.get('NUMBA_CPU_NAME') or get_host_cpu_name()}")
    with threadpool_limits(1):
        report_speed()
        report_instructions()
        report_start_up()
        if scale:
            report_scale()


if __name__ == "__main__":
    main()
