"""Every method as a scikit-learn classifier: `from kotilo.estimators import Network`.

A class is made from its method's settings when first asked for, and is named after
the method: `naive_bayes` is `NaiveBayes`.
"""

import sys
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import field, make_dataclass
from functools import cache
from inspect import signature
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from kotilo.core.errors import UserError, nearest
from kotilo.experiment import pipeline
from kotilo.experiment.recipe import Recipe
from kotilo.methods import lookup, registry
from kotilo.methods.codes import EstimatorFault, MethodFault
from kotilo.methods.contract import MethodSettings, Training
from kotilo.methods.shared.rowwise import decide
from kotilo.present.messages import say
from kotilo.resample.sample import Sample, as_matrix, categories_of

_METHODS = {name.title().replace("_", ""): name for name in registry.METHODS}


class Classifier(ClassifierMixin, BaseEstimator):
    """The base of the classifiers. They do not scale X: put a scaler before them."""

    method: ClassVar[str]
    random_state: Any

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from X and y. Rows of one group stay together in any inner folds."""
        settings = self._settings()
        self.raw_ = settings.takes_raw_columns
        self.categories_ = _categories(X) if self.raw_ else {}
        # A copy, since the nearest-neighbour methods keep the rows.
        X, y = self._validate(X, y=y, copy=True)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise UserError(EstimatorFault.ONE_CLASS())
        units = np.arange(len(y))
        if groups is not None:
            units = pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
            if len(units) != len(y):
                raise UserError(EstimatorFault.GROUPS(n=len(units), rows=len(y)))
        categorical = np.isin(np.arange(X.shape[1]), list(self.categories_))
        training = Training(X, codes, len(self.classes_), units, categorical)
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31 - 1)
        rng = np.random.default_rng(seed)
        fit = lookup.load(self.method).fit(training, settings, rng)
        self.arrays_, self.converged_ = dict(fit.arrays), fit.converged
        if not fit.converged:
            message = str(say(EstimatorFault.UNCONVERGED(method=self.method)))
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return probabilities, rows by `classes_`."""
        check_is_fitted(self, "arrays_")
        X = self._validate(X, reset=False)
        return lookup.load(self.method).predict(self.arrays_, X)

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's most probable class."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self.method == "majority"
        # Tags are read before fitting, when a bad value must not raise yet.
        unchecked = lookup.load(self.method).Settings.model_construct(
            **self.get_params()
        )
        tags.input_tags.allow_nan = unchecked.takes_raw_columns
        return tags

    def _settings(self) -> MethodSettings:
        kind = lookup.load(self.method).Settings
        try:
            return kind(**{name: getattr(self, name) for name in kind.model_fields})
        except ValidationError as error:
            first = error.errors()[0]
            fault = EstimatorFault.BAD_SETTING(
                method=type(self).__name__,
                name=first["loc"][:1],
                given=repr(first["input"]),
                cause=first["msg"].rstrip("."),
            )
            raise UserError(fault) from None

    def _validate(self, X: Any, **options: Any) -> Any:
        if self.categories_:
            X = pd.DataFrame(X).copy()
            for place, known in self.categories_.items():
                if place < X.shape[1]:
                    # An unseen category becomes -1, which no training row has.
                    codes = known.get_indexer(X.iloc[:, place].astype(object))
                    X.isetitem(place, np.where(X.iloc[:, place].isna(), np.nan, codes))
        finite = "allow-nan" if self.raw_ else True
        return validate_data(
            self, X, dtype=np.float64, order="C", ensure_all_finite=finite, **options
        )


class RecipeClassifier(ClassifierMixin, BaseEstimator):
    """A study's recipe: its scaling, selection, tuning and method, all learnt in `fit`.

    X holds the features alone. A recipe that names columns needs a data frame.
    """

    def __init__(self, recipe: Recipe, random_state: int = 0) -> None:
        self.recipe, self.random_state = recipe, random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from X and y. Rows of one group stay together in any inner folds."""
        check_classification_targets(y)
        X = self._frame(X, reset=True)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise UserError(EstimatorFault.ONE_CLASS())
        self.categories_ = categories_of(X)
        rows = np.arange(len(X))
        units = (
            rows
            if groups is None
            else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
        )
        sample = Sample(
            *(as_matrix(X, self.categories_), codes, units, rows),
            *(list(map(str, self.classes_)), list(X), self.categories_),
        )
        # Whatever the features are, they are now the columns of X.
        recipe = self.recipe.model_copy(update={"inputs": "measured"})
        self.pipeline_ = pipeline.train(recipe, sample, rows, (self.random_state, 0))
        if failure := self.pipeline_.failure:
            raise UserError(failure)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return uncalibrated probabilities, rows by `classes_`."""
        check_is_fitted(self, "pipeline_")
        rows = as_matrix(self._frame(X, reset=False), self.categories_)
        return self.pipeline_.predict(rows[:, self.pipeline_.features])

    def predict(self, X: Any) -> np.ndarray:
        probabilities = self.predict_proba(X)
        shares = self.pipeline_.shares if self.recipe.balanced else None
        return self.classes_[decide(probabilities, shares)]

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        validate_data(self, X, reset=reset, skip_check_array=True)
        frame = pd.DataFrame(X).infer_objects().rename(columns=str)
        words = frame.select_dtypes(exclude=["number", "bool"])
        return frame.astype(dict.fromkeys(words, "category"))


def as_entries(methods: Any) -> Any:
    """Return a study's `methods` with each estimator replaced by its description."""
    if isinstance(methods, BaseEstimator):
        methods = [methods]
    if isinstance(methods, Mapping):
        return {
            name: _entry(own) if isinstance(own, BaseEstimator) else own
            for name, own in methods.items()
        }
    if not isinstance(methods, list | tuple):
        return methods
    entries, taken = [], Counter(own for own in methods if isinstance(own, str))
    for own in methods:
        if isinstance(own, BaseEstimator):
            name = own.method if isinstance(own, Classifier) else type(own).__name__
            taken[name] += 1
            own = {name if taken[name] == 1 else f"{name}_{taken[name]}": _entry(own)}
        entries.append(own)
    return entries


def _entry(given: BaseEstimator) -> dict[str, Any]:
    if isinstance(given, Classifier):
        own = given._settings().model_dump(mode="json", exclude_defaults=True)
        path = given.method
    else:
        path, own = _described(given).values()
    # In a study, a list holds the values to tune over.
    return {"method": path} | {
        k: [v] if isinstance(v, list) else v for k, v in own.items()
    }


def _described(given: BaseEstimator) -> dict[str, Any]:
    kind = type(given)
    if kind.__module__ == "__main__" or "<" in kind.__qualname__:
        raise UserError(EstimatorFault.NOT_IMPORTABLE(name=kind.__name__))

    def plain(name: str, value: Any) -> Any:
        match value:
            case np.generic() | np.ndarray():
                return plain(name, value.tolist())
            case str() | int() | float() | None:
                return value
            case BaseEstimator():
                return _described(value)
            case list() | range():
                return [plain(name, each) for each in value]
            case tuple():
                return {"tuple": plain(name, list(value))}
            case dict() if all(isinstance(key, str) for key in value):
                return {key: plain(name, each) for key, each in value.items()}
        what = {"name": name, "value": repr(value), "estimator": kind.__name__}
        raise UserError(EstimatorFault.NOT_PLAIN(**what))

    usual = signature(kind).parameters
    own = {
        name: plain(name, value)
        for name, value in given.get_params(deep=False).items()
        if name not in usual or repr(value) != repr(usual[name].default)
    }
    public = kind.__module__.partition("._")[0]
    module = (
        public
        if getattr(sys.modules[public], kind.__name__, None) is kind
        else kind.__module__
    )
    return {"estimator": f"{module}.{kind.__name__}", "parameters": own}


def estimator(name: str, **settings: Any) -> Classifier:
    """Return the classifier of the method that a study calls `name`."""
    if name not in registry.METHODS:
        advice = nearest(name, registry.METHODS)
        raise UserError(MethodFault.UNKNOWN(name=name, advice=advice))
    known = _class_of(name)().get_params()
    for key in settings:
        if key not in known:
            raise UserError(
                EstimatorFault.NO_SETTING(
                    method=name, name=key, advice=nearest(key, known)
                )
            )
    return _class_of(name)(**settings)


def __getattr__(name: str) -> Any:
    if name not in _METHODS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _class_of(_METHODS[name])


def __dir__() -> list[str]:
    return ["Classifier", "RecipeClassifier", "estimator", *_METHODS]


@cache
def _class_of(method: str) -> type[Classifier]:
    settings = lookup.load(method).Settings
    described = settings.model_fields.items()
    fields = [(name, Any, field(default=info.default)) for name, info in described]
    made = make_dataclass(
        next(name for name in _METHODS if _METHODS[name] == method),
        [*fields, ("random_state", Any, field(default=0))],
        bases=(Classifier,),
        namespace={"method": method},
        # scikit-learn prints estimators itself, and hashes them by identity.
        repr=False,
        eq=False,
        kw_only=True,
    )
    made.__module__ = __name__
    entries = [f"{name}: {info.description}" for name, info in described]
    made.__doc__ = "\n\n".join([settings.__doc__ or "", *entries])
    return made


def _categories(X: Any) -> dict[int, pd.Index]:
    """Return the values of a data frame's columns that are not numbers, by place."""
    if not isinstance(X, pd.DataFrame):
        return {}
    return {
        place: pd.Index(
            sorted(X.iloc[:, place].dropna().unique(), key=str), dtype=object
        )
        for place, kind in enumerate(X.dtypes)
        if not pd.api.types.is_numeric_dtype(kind)
    }
