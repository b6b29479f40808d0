"""What is timed. Both sides of a case get its settings, under kotilo's names."""

from dataclasses import dataclass, field
from typing import Any

AS_IN_R = {"decay": 0, "max_iterations": 100, "tolerance": 1e-8, "optimizer": "bfgs"}
AS_IN_SCIKIT_LEARN = {
    "max_iterations": 100,
    "tolerance": 2.2e-9,
    "gradient_tolerance": 1e-4,
    "start_range": "glorot",
    "optimizer": "lbfgs",
    "memory": 10,
    "decay_biases": False,
}
SLOW_PEERS = {"simulated": ("stepclass",), "leaves": ("stepclass", "vglm")}
"""By table, the peers that get few splits: they take seconds a fit. So does Weka, but
its error depends on its random start, which a few splits do not average out."""


@dataclass(frozen=True)
class Case:
    method: str
    peer: str
    settings: dict[str, Any] = field(default_factory=dict)
    variables: int | None = None
    """By default, all."""
    target: int | None = None
    """How many times faster kotilo should be, on the thesis's shape."""
    note: str = ""

    @property
    def name(self) -> str:
        units, width = self.settings.get("hidden"), self.variables
        parts = [
            self.method,
            units and f"{units} unit{'s' * (units > 1)}",
            width and f"{width} variable{'s' * (width > 1)}",
            self.note,
        ]
        return ", ".join(filter(None, parts))


def nnet(hidden: int, variables: int | None, target: int | None = None) -> Case:
    return Case("network", "nnet", AS_IN_R | {"hidden": hidden}, variables, target)


def mlp(hidden: int, variables: int | None, decay: float) -> Case:
    settings = AS_IN_SCIKIT_LEARN | {"hidden": hidden, "decay": decay}
    return Case("network", "MLPClassifier", settings, variables, 3, f"decay {decay}")


def weka(variables: int | None, target: int | None = None) -> Case:
    return Case("backprop", "Weka", {"epochs": 500}, variables, target)


def multinom(variables: int | None, target: int | None = None) -> Case:
    settings = AS_IN_R | {"reference": "first"}
    return Case("logit", "multinom", settings, variables, target)


COMPARED = [
    nnet(14, None, 50),
    nnet(62, 11, 50),
    *(mlp(*shape, decay) for decay in (0, 0.1) for shape in [(14, None), (62, 11)]),
    weka(None, 50),
    multinom(None, 20),
    Case("stepwise_lda", "stepclass", {"gain": 0.001}, target=300),
    Case("logit_newton", "vglm", {"iterations": 30}),
    Case("lda", "lda", {"shrinkage": 0}),
]
# With those above, enough sizes to interpolate the price of any fit of the thesis.
PRICED = [
    *(nnet(hidden, None) for hidden in (1, 3, 6, 10)),
    *(nnet(hidden, 11) for hidden in (1, 4, 14, 28, 44)),
    *(nnet(14, variables) for variables in (3, 7, 24)),
    *(multinom(variables) for variables in (1, 3, 7, 11, 20, 30, 40, 52)),
    *(weka(variables) for variables in (3, 7, 11, 24)),
]
