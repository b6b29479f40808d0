"""The methods by name.

Modules are named, never imported, here: a fit's cache key follows static imports,
and must cover its own method alone.
"""

from functools import cache
from importlib import import_module
from typing import cast

from kotilo.errors import UserError, nearest
from kotilo.methods.contract import Method

METHODS = {
    "network": "kotilo.methods.network",
    "backprop": "kotilo.methods.backprop",
    "logit": "kotilo.methods.logit",
    "logit_newton": "kotilo.methods.logit_newton",
    "knn": "kotilo.methods.knn",
    "knn_weighted": "kotilo.methods.knn_weighted",
    "lda": "kotilo.methods.lda",
    "qda": "kotilo.methods.qda",
    "naive_bayes": "kotilo.methods.naive_bayes",
    "svm": "kotilo.methods.svm",
    "forest": "kotilo.methods.forest",
    "average": "kotilo.methods.average",
    "majority": "kotilo.methods.majority",
}
_ON_REQUEST = ("logit_newton", "knn_weighted", "naive_bayes")
DEFAULT_METHODS = tuple(name for name in METHODS if name not in _ON_REQUEST)


def is_import_path(name: str) -> bool:
    """Whether the name is that of a class, such as sklearn.svm.LinearSVC."""
    return "." in name


def is_savable(name: str) -> bool:
    """Whether the method's fit is plain arrays, which a model file can hold."""
    return name in METHODS


def module_name(name: str) -> str:
    """Return the module that provides the method."""
    if is_import_path(name):
        return "kotilo.methods.imported"
    if name not in METHODS:
        raise UserError(f"There is no method {name!r}. {nearest(name, METHODS)}")
    return METHODS[name]


@cache
def load(name: str) -> Method:
    """Import the method's module."""
    return cast(Method, import_module(module_name(name)))
