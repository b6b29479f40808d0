"""A methods paragraph for a paper, which describes what this run did."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from kotilo.analysis.comparisons import PRACTICALLY_EQUAL
from kotilo.analysis.estimates import FEW_UNITS, LEAST_FACTOR, MOST_FACTOR
from kotilo.experiment.recipe import Learner, as_given
from kotilo.methods import lookup
from kotilo.present.language import N_
from kotilo.present.profile import variables_in_words
from kotilo.present.report.items import Block, Bullets, Heading, Preformatted
from kotilo.present.report.references import Citations
from kotilo.present.report.results import Results
from kotilo.present.report.sections import comparison, learned
from kotilo.present.text import Text, Words, formatted, joined, ntext, text

PHRASES = {
    "average": N_("the mean probability of {members}"),
    "backprop": N_(
        "a network trained by backpropagation for {epochs} epochs, at rate {rate} with "
        "momentum {momentum} ({cite[Rumelhart]})"
    ),
    "forest": N_("{trees} extremely randomized trees ({cite[Geurts]})"),
    "knn": N_("{k} nearest neighbours by {distance} distance ({cite[Cover]})"),
    "knn_weighted": N_("{k} nearest neighbours weighted by {distance} distance"),
    "lda": N_("linear discriminant analysis with shrinkage {shrinkage}"),
    "kernel_ridge": N_("kernel ridge regression with penalty {ridge}"),
    "logit": N_("multinomial logistic regression with ridge penalty {decay}"),
    "logit_newton": N_("unpenalized multinomial logistic regression"),
    "majority": N_("naming the commonest class, as a baseline"),
    "naive_bayes": N_("Gaussian naive Bayes"),
    "network": N_(
        "a neural network with one layer of {hidden} hidden units and weight decay "
        "{decay} ({cite[Venables]})"
    ),
    "qda": N_("quadratic discriminant analysis with shrinkage {shrinkage}"),
    "svm": N_(
        "a support vector machine with a radial kernel and cost {cost} ({cite[Cortes]})"
    ),
    "stepwise_lda": N_("stepwise search on the cross-validated accuracy of LDA"),
    "stepwise_logit": N_("stepwise logistic regression with score and Wald tests"),
    "stepwise_qda": N_("stepwise search on the cross-validated accuracy of QDA"),
}
"""Each method and selection, as an entry of a list. A field is one of its settings."""
BEST_CUTS = N_("a random forest of {trees} trees ({cite[Breiman]})")
WORDS = {
    "auto": N_("set from the training rows"),
    "euclidean": N_("Euclidean"),
    **{name: name.title() for name in ("manhattan", "hamming", "gower")},
}
BIBTEX = "tables/references.bib"


def blocks(results: Results) -> Iterator[Block]:
    paragraph, cite = written(results)
    yield paragraph
    yield Heading(text("References"))
    yield Bullets([each.entry for each in cite.used])
    yield Preformatted(cite.bibtex, str(text("The same in BibTeX")))
    yield text("They are also in {file:code}.", file=BIBTEX)


def written(results: Results) -> tuple[Text, Citations]:
    cite, parts = Citations(), (_protocol, _methods, _statistics)
    return joined([words for part in parts for words in part(results, cite)]), cite


def _specimens(results: Results) -> Iterator[Words]:
    """Say how the specimens were chosen, as far as the files can tell."""
    profile, judged = results.profile, results.specimens.judged
    yield text("[Say here how the specimens were collected, and who named them.]")
    if results.measured:
        outlines = results.measured.outlines
        yield ntext(
            "In {n:,} photo, {found:,} specimens were outlined, and measured by "
            "ImageJ's definitions.",
            "In {n:,} photos, {found:,} specimens were outlined, and measured by "
            "ImageJ's definitions.",
            n=outlines["file"].nunique(),
            found=len(outlines),
        )
        if lost := len(results.measured.problems):
            yield ntext(
                "{n:,} further photo could not be measured.",
                "{n:,} further photos could not be measured.",
                n=lost,
            )
    if results.study.corrections or results.study.survey:
        yield text("Any specimens that a person had named in reviewing were included.")
    elif profile.rows_read == profile.specimens:
        yield text("No specimen was left out.")
    if profile.rows_read > profile.specimens:
        yield text(
            "The {rows:,} records gave {specimens:,} named specimens that could be "
            "used.",
            rows=profile.rows_read,
            specimens=profile.specimens,
        )
    if hard := profile.specimens - judged:
        yield ntext(
            "One specimen had not been chosen at random, and served in training only.",
            "Of the specimens, {n:,} had not been chosen at random, and served in "
            "training only.",
            n=hard,
        )


def _protocol(results: Results, cite: Citations) -> Iterator[Words]:
    splits, profile = results.study.splits, results.profile
    yield from _specimens(results)
    variables = ntext("{n:,} variable", "{n:,} variables", n=len(profile.features))
    if learned.is_compared(results):
        variables = variables_in_words(profile)
    yield text(
        "We compared classifiers on {specimens:,} specimens of {classes} classes, "
        "described by {variables}, over {splits}.",
        variables=variables,
        specimens=profile.specimens,
        classes=len(profile.classes),
        splits=comparison.protocol(results),
    )
    if splits.stratify and splits.protocol != "leave_one_out":
        yield text("The splits were stratified by class.")
    if not splits.in_folds:
        exactly = N_("Each held out {share:.0%} for testing.")
        about = N_("Each held out about {share:.0%} for testing.")
        is_rough = profile.group or results.has_copies
        yield text(about if is_rough else exactly, share=splits.test_share)
    if profile.group:
        yield text("Each {group} was kept on one side.", group=profile.group)
    if results.ungrouped:
        yield text("The comparison was repeated on splits that ignored this grouping.")
    if results.has_copies:
        yield text("Copies of a row, and specimens of one photo, stayed on one side.")
    if landmarks := profile.arrangement.landmarks:
        yield text(
            "The {count} landmarks were aligned by generalised Procrustes analysis of "
            "each split's training specimens, to whose mean its test specimens were "
            "fitted.",
            count=len(landmarks),
        )
    if results.specimens.features.isna().any(axis=None):
        yield text(
            "Missing values were filled with the training rows' median or commonest "
            "category."
        )
    if (scaling := results.study.standardize).enabled:
        plain = N_("Using the training rows alone, variables were standardized.")
        evened = N_(
            "Using the training rows alone, variables were standardized and "
            "Yeo-Johnson transformed ({cite[Yeo]})."
        )
        yield text(evened if scaling.yeo_johnson else plain, cite=cite)


def _methods(results: Results, cite: Citations) -> Iterator[Words]:
    described = []
    for recipe in results.experiments.drop_duplicates("method")["recipe"]:
        members = [results.names.method(each.method) for each in recipe.learners]
        if len(members) > 1:
            described.append(text(PHRASES["average"], members=members))
        else:
            described.append(_learner(recipe.learners[0], cite))
    *others, last = described
    several = N_("The methods were {others:semicolons}; and {last}.")
    yield text(
        several if others else N_("The method was {last}."), others=others, last=last
    )
    yield learned.method(results, cite)
    for row in results.experiments.drop_duplicates("variables").itertuples():
        name, columns, selector = row.variables, row.recipe.columns, row.recipe.selector
        if selector:
            whole = N_("The variable set {name} was chosen by {how}.")
            if name == selector.selection:
                whole = N_("One set of variables was chosen by {how}.")
            part = N_("The variable set {name} was chosen from {columns} by {how}.")
            how = text(PHRASES.get(selector.selection, selector.selection))
            yield text(part if columns else whole, name=name, columns=columns, how=how)
            if selector.runs > 1:
                yield text("It was the best of {runs} runs.", runs=selector.runs)
        elif columns:
            yield text(
                "The variable set {name} held {columns}.", name=name, columns=columns
            )
        else:
            continue
        if (entry := results.study.variables.get(name)) and entry.on_all_rows:
            yield text(
                "It was chosen once on all rows, which makes its errors optimistic."
            )
        elif selector:
            yield text("It was chosen within each training set.")
        else:
            yield text("It was chosen beforehand.")


def _learner(learner: Learner, cite: Citations) -> Text:
    """Describe a method by its main settings, and any others that were changed."""
    method, tuned = learner.method, learner.tuned
    values = as_given(learner.candidates[0])
    shown = {key: _values(tuned.get(key, [value])) for key, value in values.items()}
    template, defaults = PHRASES.get(method, method), {}
    if method == "forest" and values.get("cuts") == "best":
        template = BEST_CUTS
    if not lookup.is_import_path(method):
        defaults = lookup.load(method).Settings().model_dump(mode="json")
    words = text(template, **shown | {"cite": cite})
    notes = [
        f"{key} = " + shown[key]
        for key, value in values.items()
        if f"{{{key}}}" not in template and (key in tuned or value != defaults.get(key))
    ]
    if tuned:
        inner = N_("{settings} tuned by inner {folds}-fold cross-validation")
        notes.append(text(inner, settings=list(tuned), folds=learner.folds))
    return words + " [" + joined(notes, ", ") + "]" if notes else words


def _values(values: list[Any]) -> Text:
    shown = [
        text(WORDS[v]) if str(v) in WORDS else v if type(v) in (int, float) else str(v)
        for v in values
    ]
    if len(shown) > 5:
        return text("{first} to {last}", first=shown[0], last=shown[-1])
    return formatted(shown, "or")


def _statistics(results: Results, cite: Citations) -> Iterator[Words]:
    measure = results.ranked_by.name
    yield text(
        "Methods were ranked, and any tuning done, by {measure}.", measure=measure
    )
    if results.study.rank_by == "balanced_error":
        yield text(
            "Each named the class of the highest probability divided by its share of "
            "the training rows."
        )
    yield text(
        "Standard errors took the {unit} as the unit: the variance of the mean of the "
        "units' test losses was multiplied by a factor from {least} to {most}, to "
        "allow for their part in training, and by 1 + {few}/n for n effective units, "
        "and the variance due to the finite number of splits was added. They gave "
        "Wilson intervals of error rates, t tests of differences adjusted for multiple "
        "comparisons ({cite[Holm]}), and the probability of practical equivalence "
        "within {equal} ({cite[Benavoli]}). The corrected resampled t test "
        "({cite[Nadeau]}) is reported beside. The best method's figure was corrected "
        "for its selection ({cite[Tsamardinos]}).",
        unit=results.unit,
        least=LEAST_FACTOR,
        most=MOST_FACTOR,
        few=FEW_UNITS,
        equal=PRACTICALLY_EQUAL,
        cite=cite,
    )
    if card := results.card:
        new = card.assessments["new"]
        yield ntext(
            "The final model, {name}, had {n:,} variable and was trained on all "
            "specimens; its error, calibration and review threshold came from "
            "{repeats} × {folds}-fold cross-validation.",
            "The final model, {name}, had {n:,} variables and was trained on all "
            "specimens; its error, calibration and review threshold came from "
            "{repeats} × {folds}-fold cross-validation.",
            n=len(card.features),
            name=results.names.phrase(card.experiment),
            repeats=new.repeats,
            folds=new.folds,
        )
        if card.data.group:
            yield text("Its folds kept each {group} whole.", group=card.data.group)
    yield text(
        "The analysis used kotilo {version}, with Snakemake ({cite[Mölder]}) and "
        "scikit-learn ({cite[Pedregosa]}).",
        version=version("kotilo"),
        cite=cite,
    )
