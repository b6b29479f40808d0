"""The comparison: errors, their spread over the splits, and the tests."""

from collections.abc import Iterable, Iterator
from functools import partial

import pandas as pd

from kotilo.analysis.measures import MEASURES
from kotilo.present.figures import distributions
from kotilo.present.figures.style import Palette
from kotilo.present.language import N_, Nn_, translating
from kotilo.present.messages import say
from kotilo.present.messages.methods import said
from kotilo.present.report.items import (
    Block,
    Bullets,
    Caution,
    Column,
    Figure,
    Heading,
    Table,
)
from kotilo.present.report.results import Results, ShownMeasure
from kotilo.present.report.sections import tests, tuning
from kotilo.present.text import Text, Words, joined, ntext, text

MOST_OVERLAID = 6
AS_ACCURACIES = {
    "error": ("accuracy", N_("Accuracy")),
    "balanced_error": ("balanced_accuracy", N_("Balanced accuracy")),
}


def blocks(results: Results) -> Iterator[Block]:
    group, best = results.profile.group, results.best
    sizes = results.of("splits", best["experiment"]).mean(numeric_only=True)
    met = N_(
        "Every method met the same {splits}, on average {training:,.0f} specimens to "
        "train on and {test:,.0f} to test on."
    )
    if group:
        met = N_(
            "Every method met the same {splits}, on average {training:,.0f} specimens "
            "to train on and {test:,.0f} to test on, with each {group} wholly on one "
            "side."
        )
    training, test = sizes[["training_rows", "test_rows"]]
    words = text(
        met, splits=protocol(results), training=training, test=test, group=group
    )
    yield joined([words, say(notice) if (notice := results.contents.notice) else ""])
    if best["different_splits"] < best["splits"]:
        yield text(
            "Only {different} of those splits differ, and the rest repeat them in "
            "turn. The SDs and the counts of wins rest on no more than that.",
            different=best["different_splits"],
        )
    if results.errors["optimistic"].any():
        yield Caution(
            text(
                "Figures marked optimistic come from variables chosen with the test "
                "rows in view. They tend to be too low, by an unknown amount, and are "
                "not ranked."
            )
        )
    yield _errors(results)
    yield _measures(results)
    yield from _failures(results)
    compared = results.errors[
        results.errors["experiment"] != results.baseline["experiment"]
    ]
    if compared["variables"].nunique() > 1:
        yield _by_variable_set(results)
    yield Heading(text("Spread over the splits"))
    # A split that tests one specimen is all right or all wrong: no picture.
    if sizes["test_rows"] >= 2:
        yield from _distributions(results)
    yield _split_errors(results)
    yield from tests.blocks(results)


def protocol(results: Results) -> Text:
    splits, fits = results.study.splits, results.best["splits"]
    rounds = round(
        results.of("splits", results.best["experiment"])["test_rows"].sum()
        / results.specimens.judged
    )
    match splits.protocol:
        case "k_fold":
            return ntext(
                "{n} repeat of {folds}-fold cross-validation",
                "{n} repeats of {folds}-fold cross-validation",
                n=rounds,
                folds=fits // rounds,
            )
        case "leave_one_out":
            return ntext(
                "{n:,} fold of leave-one-out cross-validation",
                "{n:,} folds of leave-one-out cross-validation",
                n=fits // rounds,
            )
    return ntext("{n} random split", "{n} random splits", n=fits)


def _measures(results: Results) -> Table:
    errors, by = results.errors, results.ranked_by
    table = errors[["method", "variables"]].assign(
        accuracy=1 - errors["mean_error"],
        balanced_accuracy=1 - errors["balanced_error"],
        **{name: errors[name] for name in MEASURES if name not in AS_ACCURACIES},
    )
    if errors["optimistic"].any():
        table["optimistic"] = errors["optimistic"]
    columns, lower = [method_column(results, errors["experiment"])], []
    for name, measure in MEASURES.items():
        column, title = name, ShownMeasure(name).title
        if name in AS_ACCURACIES:
            column, title = AS_ACCURACIES[name][0], text(AS_ACCURACIES[name][1])
        elif not measure.higher_is_better:
            lower.append(ShownMeasure(name).name)
        source = (
            N_("From the probabilities")
            if measure.needs_probabilities
            else N_("From the names")
        )
        first = (errors["rank"].fillna(0) == 1) & (name == by.key)
        columns.append(Column(title, column, ".3f", bold=first, group=text(source)))
    caption = text(
        "Means over the {splits}, ranked by {measure}. Lower is better for {lower}, "
        "and higher for the rest. Kappa and MCC (Matthews' correlation) are 0 for "
        "guessing. Balanced accuracy, macro F1 and AUC (each class against the rest) "
        "weight the classes alike. The probabilities are each method's own, before "
        "any calibration.",
        splits=protocol(results),
        measure=by.name,
        lower=lower,
    )
    return Table("measures", text("Other measures"), caption, table, columns)


def _errors(results: Results) -> Table:
    errors = results.errors
    first = (errors["rank"].fillna(0) == 1) & (results.study.rank_by == "error")
    columns = [
        method_column(results, errors["experiment"]),
        Column(text("Short name"), "experiment"),
        Column(
            text("Error"), "mean_error", ".3f", spread="SD", sd="sd_error", bold=first
        ),
        Column(text("95% interval"), "error_low", ".3f", to="error_high"),
    ]
    if results.ungrouped:
        columns.append(
            Column(
                text("Random splits"), "random_mean_error", ".3f", sd="random_sd_error"
            )
        )
    columns += [
        Column(text("Balanced"), "balanced_error", ".3f"),
        Column(text("Training"), "training_error", ".3f"),
        Column(text("Failed"), "failed"),
        Column(text("Unconverged"), "unconverged"),
    ]
    leading = ["method", "variables", "mean_error", "sd_error", "balanced_error"]
    return Table(
        "errors",
        text("Errors"),
        ntext(
            "The share of test rows misnamed: mean (SD) over {n} split, best first.",
            "The share of test rows misnamed: mean (SD) over {n} splits, best first.",
            n=results.best["splits"],
        )
        + " "
        + text("Settings and data files know each method by its short name.")
        + " "
        + text(
            "A training error far below the error shows overfitting. A failed fit "
            "counts as naming the commonest class, and bars its method from the "
            "ranking; an unconverged one stopped at its limit of iterations, as is "
            "usual without a penalty, or got stuck, and is used as it is."
        ),
        errors[[*leading, *errors.columns.drop(leading)]],
        columns,
    )


def _failures(results: Results) -> Iterator[Bullets]:
    points = []
    own_splits = Nn_(
        "Fitting {method} failed in {n} split: {reason}",
        "Fitting {method} failed in {n} splits: {reason}",
    )
    random = Nn_(
        "Fitting {method} failed in {n} random split: {reason}",
        "Fitting {method} failed in {n} random splits: {reason}",
    )
    for tables, message in ((results.ranking, own_splits), (results.ungrouped, random)):
        if not tables:
            continue
        failed = tables["splits"][tables["splits"]["failure"] != ""]
        for name, own in failed.groupby("experiment", sort=False):
            reason = said(own["failure"].mode()[0])
            method = results.names.phrase(name)
            points.append(text(message, method=method, n=len(own), reason=reason))
    if points:
        yield Bullets(points)


def _by_variable_set(results: Results) -> Table:
    """The thesis's Table 8, turned so that many methods fit a page."""
    errors = results.errors.set_index("experiment").loc[results.experiments.index]
    errors = errors.drop(results.baseline["experiment"])
    methods = errors["method"].unique()
    columns = [Column(text("Method"), [results.names.method_label(n) for n in methods])]
    for name, own in errors.groupby("variables", sort=False):
        header = marked(results.names.variables(name), own["optimistic"].any())
        own = own.set_index("method").reindex(methods)
        columns.append(
            Column(
                header,
                own["mean_error"].to_numpy(),
                ".3f",
                sd=own["sd_error"].to_numpy(),
                suffix=["*" if failed > 0 else "" for failed in own["failed"]],
                bold=(own["rank"].fillna(0) == 1).to_numpy(dtype=bool),
            )
        )
    return Table(
        "method_by_variables",
        text("Error by method and variable set"),
        text(
            "Mean error (SD), the best in bold. Read along a row to see what the "
            "choice of variables does for a method. {marks}",
            marks=text("A dash was not run, and * had failed fits.")
            if errors["failed"].any()
            else text("A dash was not run."),
        ),
        errors[
            ["method", "variables", "mean_error", "sd_error", "optimistic", "failed"]
        ],
        columns,
        shown=pd.DataFrame(index=methods),
    )


def _distributions(results: Results) -> Iterator[Block]:
    errors, palette = results.errors, results.method_palette
    leaders = errors.drop_duplicates("method")
    if len(leaders) > 1:
        leaders = leaders[leaders["experiment"] != results.baseline["experiment"]]
    leaders = leaders.head(MOST_OVERLAID)
    spread = {
        name: results.of("splits", name)["error"] for name in errors["experiment"]
    }
    # Each experiment takes its method's place, and so its colour.
    labels = {name: str(results.names.label(name)) for name in leaders["experiment"]}
    leader_of = leaders.set_index("method")["experiment"].map(labels)
    palette_by_experiment = Palette(leader_of.get(n, n) for n in palette.names)
    yield Figure(
        "distributions",
        text("The best methods' errors, overlaid"),
        text(
            "Each curve shows how a method's error varies from split to split. Where "
            "they overlap, a single split could have put either method first."
        ),
        partial(
            distributions.overlaid,
            {label: spread[name] for name, label in labels.items()},
            palette_by_experiment.only(labels.values()),
        ),
    )
    shown = errors["experiment"].isin(leaders["experiment"])
    for row in pd.concat([errors[shown], errors[~shown]]).itertuples():
        yield Figure(
            ("distribution", file_name(row)),
            text("Errors of {method}", method=results.names.phrase(row.experiment)),
            text(
                "How many splits gave each error. The width is the luck of one split."
            ),
            partial(
                distributions.distribution,
                spread[row.experiment],
                palette.only([row.method]),
                row.method,
            ),
            place="folded" if shown[row.Index] else "linked",
        )


def _split_errors(results: Results) -> Table:
    errors = results.errors
    spread = {
        name: results.of("splits", name)["error"] for name in errors["experiment"]
    }
    splits = results.ranking["splits"]
    with translating(b""):  # A data file is the same in every language.
        failures = {cell: str(said(cell)) for cell in splits["failure"].unique()}
    return Table(
        "split_errors",
        text("Errors split by split"),
        text(
            "The mean and range of each method's errors. The CSV file has every split, "
            "with any failure and the tuned values."
        ),
        splits.assign(
            failure=splits["failure"].map(failures),
            tuned=tuning.in_words(splits["tuned"]),
        ),
        [
            method_column(results, spread),
            Column(text("Mean"), [each.mean() for each in spread.values()], ".3f"),
            Column(text("Lowest"), [each.min() for each in spread.values()], ".3f"),
            Column(text("Highest"), [each.max() for each in spread.values()], ".3f"),
        ],
        shown=errors,
        place="linked",
    )


def method_column(results: Results, experiments: Iterable[str]) -> Column:
    return Column(text("Method"), [*map(results.names.label, experiments)])


def marked(name: Words, optimistic: bool) -> Words:
    return text("{name} (optimistic)", name=name) if optimistic else name


def failures_counted(table: pd.DataFrame) -> Words:
    words = Nn_(
        "{n} fit failed, and counts as the baseline.",
        "{n} fits failed, and count as the baseline.",
    )
    return text(words, n=n) if (n := table["failed"].sum()) else ""


def file_name(row: pd.Series) -> str:
    """Return the file name of an experiment's own tables and figures."""
    name = row.method if row.variables == "all" else f"{row.method}-{row.variables}"
    return f"{name}-optimistic" if row.optimistic else name
