"""Methods and variable sets as a reader knows them. Data files keep the short names."""

from dataclasses import dataclass

from kotilo.experiment.recipe import Experiment
from kotilo.present.language import N_
from kotilo.present.text import Text, as_text, text

METHODS = {
    "average": (N_("average of methods"), N_("an average of methods")),
    "backprop": (N_("backpropagation network"), N_("a backpropagation network")),
    "forest": (N_("forest of trees"), N_("a forest of trees")),
    "kernel_ridge": (N_("kernel ridge regression"),) * 2,
    "knn": (N_("nearest neighbours"),) * 2,
    "knn_weighted": (N_("weighted nearest neighbours"),) * 2,
    "lda": (N_("linear discriminant analysis"),) * 2,
    "logit": (N_("logistic regression"),) * 2,
    "logit_newton": (N_("unpenalized logistic regression"),) * 2,
    "majority": (N_("naming the commonest class"),) * 2,
    "naive_bayes": (N_("naive Bayes"),) * 2,
    "network": (N_("neural network"), N_("a neural network")),
    "qda": (N_("quadratic discriminant analysis"),) * 2,
    "svm": (N_("support vector machine"), N_("a support vector machine")),
}
"""Each as a label, and inside a sentence."""
ON_INPUTS = {
    "measured": N_("{method} on measurements"),
    "learned": N_("{method} on learned features"),
    "combined": N_("{method} on measurements and learned features"),
}
INPUTS = {
    "measured": N_("All measurements"),
    "learned": N_("Learned features"),
    "combined": N_("Measurements and learned features"),
}
ON_SELECTED = {
    "stepwise_lda": N_("{method} after stepwise LDA"),
    "stepwise_logit": N_("{method} after stepwise logit"),
    "stepwise_qda": N_("{method} after stepwise QDA"),
}


SELECTIONS = {
    "stepwise_lda": N_("Stepwise LDA"),
    "stepwise_logit": N_("Stepwise logit"),
    "stepwise_qda": N_("Stepwise QDA"),
}


@dataclass(frozen=True)
class MethodNames:
    """Takes an experiment's name. A name that the user made up stays as it is."""

    experiments: dict[str, Experiment]

    def label(self, name: str) -> Text:
        """For a table or a figure."""
        return self._named(name, 0)

    def phrase(self, name: str) -> Text:
        """For a sentence or a title."""
        return self._named(name, 1)

    def method(self, name: str) -> Text:
        """For a sentence about a method on any variables."""
        return self._method(name, 1)

    def method_label(self, name: str) -> Text:
        return self._method(name, 0)

    def variables(self, name: str) -> Text:
        """For a heading. This alone takes the name of a variable set."""
        own = next(e for e in self.experiments.values() if e.variables == name)
        if own.variables == "all" or own.recipe.inputs != "measured":
            return text(INPUTS[own.recipe.inputs])
        if own.recipe.selector and own.recipe.selector.selection == name:
            return text(SELECTIONS[name])
        return as_text(name)

    def _named(self, name: str, form: int) -> Text:
        if (own := self.experiments.get(name)) is None:
            return self._method(name, form)
        method, inputs = self._method(own.method, form), own.recipe.inputs
        if own.variables == "all":
            has_learned = any(
                each.recipe.inputs != "measured" for each in self.experiments.values()
            )
            if not has_learned or own.kind == "majority":
                return method
        if own.variables == "all" or inputs != "measured":
            template = ON_INPUTS[inputs]
        elif own.recipe.selector and own.recipe.selector.selection == own.variables:
            template = ON_SELECTED[own.variables]
        else:
            template = N_("{method} on the variable set {variables}")
        whole = text(template, method=method, variables=own.variables)
        return text("{name} (optimistic)", name=whole) if own.optimistic else whole

    def _method(self, name: str, form: int) -> Text:
        kinds = (e.kind for e in self.experiments.values() if e.method == name)
        is_built_in = name in METHODS and next(kinds, name) == name
        return text(METHODS[name][form]) if is_built_in else as_text(name)
