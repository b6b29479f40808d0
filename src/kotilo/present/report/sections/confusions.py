"""Which classes are taken for which, and the labels that look doubtful."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from kotilo.present.figures import heat_maps
from kotilo.present.report.default_names import for_reader
from kotilo.present.report.items import Block, Column, Figure, Heading, Place, Table
from kotilo.present.report.results import Results
from kotilo.present.report.sections.comparison import file_name, method_column
from kotilo.present.text import Text, class_name, joined, ntext, text

OWN_CLASS = "label"


def blocks(results: Results) -> Iterator[Block]:
    if results.card:
        yield text(
            "These figures are the comparison's. The saved model learnt from more "
            "specimens, and its own errors by class are in the chapter “The model”."
        )
    yield from _mean_confusion(results, results.best, "open")
    yield _by_class(results)
    yield from _by_rank(results)
    yield _one_split(results)
    yield from _doubtful(results)
    # Each method's best variable set is on the page, and the others are files.
    lesser = results.errors["method"].duplicated()
    if len(lesser) > 1:
        yield Heading(text("The other methods"))
    for position in lesser[1:].sort_values(kind="stable").index:
        place: Place = "linked" if lesser[position] else "folded"
        yield from _mean_confusion(results, results.errors.loc[position], place)


def _matrix(results: Results, experiment: str, values: str) -> pd.DataFrame:
    cells = results.of("confusion", experiment)[values].to_numpy()
    classes = results.classes
    return pd.DataFrame(cells.reshape(len(classes), -1), classes, classes)


def _by_rank(results: Results) -> Iterator[Table]:
    if not (ranks := results.contents.ranks):
        return
    rows = []
    for experiment in results.errors["experiment"]:
        matrix = _matrix(results, experiment, "mean").to_numpy()
        for rank, taxa in {OWN_CLASS: results.classes, **ranks}.items():
            is_wrong = np.not_equal.outer(*[pd.factorize(np.array(taxa))[0]] * 2)
            error = matrix[is_wrong].sum() / matrix.sum()
            rows.append((experiment, rank, len(set(taxa)), error))
    table = pd.DataFrame(rows, columns=["experiment", "rank", "taxa", "error"])
    by_rank = table.groupby("rank", sort=False)["error"]
    columns = [
        Column(
            text("As labelled") if rank == OWN_CLASS else for_reader(rank),
            own.to_numpy(),
            ".1%",
        )
        for rank, own in by_rank
    ]
    yield Table(
        "ranks",
        text("The error at each rank"),
        text(
            "The share of all test specimens that were given a class of another taxon. "
            "A mistake within a genus is none at the rank of genus. The methods were "
            "trained on the classes alone."
        ),
        table,
        [method_column(results, results.errors["experiment"]), *columns],
    )


def _table(
    name: tuple[str, ...],
    title: Text,
    caption: Text,
    matrix: pd.DataFrame,
    rates: pd.DataFrame,
    place: Place,
) -> Table:
    digits = "d" if rates.empty else ".1f"
    totals = matrix.sum(axis=1)
    columns = [Column(text("True class"), matrix.index, "class")]
    columns += [
        Column(
            class_name(predicted),
            matrix[predicted].to_numpy(),
            digits,
            bold=matrix.index == predicted,
            group=text("Predicted"),
        )
        for predicted in matrix
    ]
    columns.append(Column(text("Total"), totals.to_numpy(), digits))
    headers = {"recall": text("Recall"), "precision": text("Precision")}
    columns += [Column(headers[n], rates[n].to_numpy(), ".0%") for n in rates]
    data = pd.concat([matrix, totals.rename("total"), rates], axis=1)
    data = data.reset_index(names="true", allow_duplicates=True)
    return Table(
        name, title, caption, data, columns, shown=matrix, place=place, one_page=True
    )


def _mean_confusion(results: Results, row: pd.Series, place: Place) -> Iterator[Block]:
    experiment, name = row["experiment"], ("confusion", file_name(row))
    matrix = _matrix(results, experiment, "mean")
    method = results.names.phrase(experiment)
    rates = results.of("classes", experiment).set_index("class")
    yield Figure(
        name,
        text("Confusions of {method}", method=method),
        text(
            "Each row is a true class, and shows in per cent what its specimens were "
            "taken for. The diagonal is right; a dark cell off it is a confusion."
        ),
        partial(heat_maps.confusion, matrix),
        place=place,
    )
    cells = text(
        "Test specimens per split, on average: rows are true classes and columns "
        "predicted ones."
    )
    if results.study.splits.in_folds:
        cells = text(
            "Test specimens per round of folds, on average: rows are true classes and "
            "columns predicted ones."
        )
    yield _table(
        name,
        text("Mean confusion matrix of {method}", method=method),
        joined(
            [
                cells,
                text(
                    "Recall is the share of a class that is found, and precision the "
                    "share of its name's uses that are right."
                ),
            ]
        ),
        matrix,
        rates[["recall", "precision"]],
        place,
    )


def _by_class(results: Results) -> Table:
    best = results.best["experiment"]
    return Table(
        "recall_and_precision",
        text("Recall and precision of {method}", method=results.names.phrase(best)),
        text(
            "Recall is the share of a class that is found, and precision the share of "
            "its name's uses that are right, each with its 95% interval. The CSV file "
            "has every method."
        ),
        results.ranking["classes"],
        [
            Column(text("Class"), "class", "class"),
            Column(text("Recall"), "recall", ".1%"),
            Column(text("95% interval"), "recall_low", ".1%", to="recall_high"),
            Column(text("Precision"), "precision", ".1%"),
            Column(text("95% interval"), "precision_low", ".1%", to="precision_high"),
        ],
        shown=results.of("classes", best),
    )


def _one_split(results: Results) -> Table:
    best = results.best["experiment"]
    title = text(
        "Confusion matrix of {method} in the first split",
        method=results.names.phrase(best),
    )
    caption = text(
        "The test specimens of a single split: rows are true classes and columns "
        "predicted ones. Another would give other counts."
    )
    if results.study.splits.in_folds:
        title = text(
            "Confusion matrix of {method} in the first round of folds",
            method=results.names.phrase(best),
        )
        caption = text(
            "The test specimens of a single round of folds: rows are true classes and "
            "columns predicted ones. Another would give other counts."
        )
    matrix = _matrix(results, best, "first_split")
    name = ("confusion_one_split",)
    return _table(name, title, caption, matrix, pd.DataFrame(), "folded")


def _doubtful(results: Results) -> Iterator[Block]:
    if (table := results.doubtful) is None or not results.study.doubtful:
        return
    yield Heading(text("Doubtful labels"))
    values = {
        "method": results.names.phrase(results.best["experiment"]),
        "share": results.study.doubtful.wrong_share,
    }
    if table.empty:
        yield text(
            "None of the specimens is misnamed by {method} in at least {share:.0%} of "
            "their test splits.",
            **values,
        )
    else:
        found = ntext(
            "{n} of the specimens is misnamed by {method} in at least {share:.0%} of "
            "their test splits.",
            "{n} of the specimens are misnamed by {method} in at least {share:.0%} of "
            "their test splits.",
            n=len(table),
            **values,
        )
        advice = text(
            "Look at them again: a label may be wrong, or the specimen unusual. Do "
            "not drop one only for being listed, as that would flatter every figure "
            "here."
        )
        yield joined([found, advice])
        yield Table(
            "doubtful_labels",
            text("Specimens that are nearly always misnamed"),
            text(
                "A specimen whose nearest neighbours also belong to the class that it "
                "is taken for is the likeliest to be mislabelled."
            ),
            table.drop(columns="row"),
            [
                Column(text("Specimen"), "id"),
                Column(text("Label"), "label", "class"),
                Column(text("Taken for"), "taken_for", "class"),
                Column(text("Wrong"), "wrong"),
                Column(text("Tested"), "tested"),
                Column(text("Nearest neighbours"), "neighbours"),
            ],
            place="open" if len(table) <= 15 else "folded",
        )
