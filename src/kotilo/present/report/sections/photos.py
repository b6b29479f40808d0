"""The photos: one of each class, those that are misnamed, and the outlines."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

import pandas as pd

from kotilo.photos.codes import Problem
from kotilo.photos.faults import problem_cell
from kotilo.present.figures import contact_sheet
from kotilo.present.messages import say
from kotilo.present.report.items import Block, Column, Name, Picture, Table
from kotilo.present.report.results import Results
from kotilo.present.text import Text, Words, class_name, text

MOST_CLASSES, MOST_MISNAMED, MOST_OF_CONFUSION = 60, 12, 4
FEWEST_COLUMNS, MOST_COLUMNS = 5, 9


def of_each_class(results: Results) -> Iterator[Picture]:
    if (rows := _photographed(results)).empty:
        return
    typical = _typical(rows).head(MOST_CLASSES)
    yield _picture(
        results,
        "classes",
        text("A specimen of each class"),
        text("Each has its measured outline, and is among the least often misnamed."),
        typical,
        [class_name(label) for label in typical["label"]],
        # Few rows, to leave room on the first screen.
        min(max(len(typical), FEWEST_COLUMNS), MOST_COLUMNS),
    )


def of_confusions(results: Results) -> Iterator[Picture]:
    """Show each common confusion's specimens, between one of either class."""
    rows = _photographed(results)
    if rows.empty or results.best["experiment"] == results.baseline["experiment"]:
        return
    typical = _typical(rows)
    for place, pair in enumerate(results.common_confusions.itertuples(), start=1):
        own = rows[(rows["label"] == pair.true) & (rows["wrong"] > 0)]
        own = own[own["taken_for"] == results.classes.index(pair.predicted)]
        if own.empty:
            continue
        shown = own.nlargest(MOST_OF_CONFUSION, "share")
        left, right = (
            typical[typical["label"] == n] for n in (pair.true, pair.predicted)
        )
        usual = [
            [text("A usual {label:class}", label=label) for label in side["label"]]
            for side in (left, right)
        ]
        yield _picture(
            results,
            ("confused", str(place)),
            text(
                "Specimens of {true:class} taken for {predicted:class}",
                true=pair.true,
                predicted=pair.predicted,
            ),
            text(
                "In the comparison, this happened to {share:.0%} of the class. The "
                "most often misnamed are shown with their files, between a usual "
                "specimen of either class.",
                share=pair.share,
            ),
            pd.concat([left, shown, right]),
            [*usual[0], *map(_file, shown["id"]), *usual[1]],
            MOST_OF_CONFUSION + 2,
        )


def _photographed(results: Results) -> pd.DataFrame:
    """Return the specimens that have a photo, with the `share` of tests misnamed."""
    if results.measured is None:
        return pd.DataFrame()
    from kotilo.specimens.photo_specimens import outlines_of

    rows = outlines_of(results.measured, results.specimens)
    rows = rows.join(results.specimens.rows["label"]).join(results.ranking["specimens"])
    return rows.assign(share=(rows["wrong"] / rows["tested"]).fillna(0))


def _typical(rows: pd.DataFrame) -> pd.DataFrame:
    ordered = rows.sort_values(["label", "share", "doubt_score"], kind="stable")
    return ordered.drop_duplicates("label")


def _file(specimen: str) -> str:
    """Leave out the first folder, which is the class."""
    return "/".join(PurePosixPath(specimen).parts[1:]) or specimen


def _picture(
    results: Results,
    name: Name,
    title: Text,
    caption: Text,
    rows: pd.DataFrame,
    labels: Sequence[Words],
    columns: int | None = None,
) -> Picture:
    assert results.measured and results.measured_step
    photos = rows[["file", "outline"]].reset_index(drop=True)
    draw = partial(
        contact_sheet.close_ups,
        *(results.data_path, photos, results.measured.settings, labels, columns),
    )
    return Picture(name, title, caption, draw, results.measured_step.name)


def _most_misnamed(results: Results) -> Iterator[Picture]:
    rows = _photographed(results)
    misnamed = rows[rows["wrong"] > 0]
    if misnamed.empty:
        return
    # Many are wrong every time, and among those the classes take turns.
    misnamed = misnamed.assign(turn=misnamed.groupby(["label", "share"]).cumcount())
    misnamed = misnamed.sort_values(["share", "turn"], ascending=[False, True])
    misnamed = misnamed.head(MOST_MISNAMED)
    labels = [
        text(
            "{specimen}, as {taken_for:class}, {share:.0%}",
            specimen=row.id,
            taken_for=results.classes[row.taken_for],
            share=row.share,
        )
        for row in misnamed.itertuples()
    ]
    yield _picture(
        results,
        "misnamed",
        text("The most often misnamed specimens"),
        text(
            "Each specimen's file, what the best method took it for, and in how many "
            "of its test splits it was wrong. Look for a bad outline or a wrong label."
        ),
        misnamed,
        labels,
        4,
    )


def blocks(results: Results) -> Iterator[Block]:
    if (measured := results.measured) is None or results.measured_step is None:
        return
    outlines, settings = measured.outlines, measured.settings
    yield text(
        "Specimens found: {specimens:,}. Photos that hold them: {photos:,}. Doubtful "
        "outlines: {doubtful:,}. Photos that could not be measured: {lost:,}. Other "
        "files, passed over: {others:,}.",
        specimens=len(outlines),
        photos=outlines["file"].nunique(),
        doubtful=(outlines["doubt_codes"] != "").sum(),
        lost=len(measured.problems),
        others=len(measured.passed_over),
    )
    yield from _most_misnamed(results)
    pages = contact_sheet.contact_sheets(results.data_path, outlines, settings)
    for number, page in enumerate(pages, start=1):
        yield Picture(
            ("contact_sheet", f"{number:02}"),
            text("Contact sheet {number}", number=number),
            text(
                "Each outline on its photo, the doubtful ones first. If many miss the "
                "animal, change the settings of the section “photos”."
            ),
            page,
            results.measured_step.name,
            place="open" if number == 1 else "linked",
        )
    if len(facts := measured.problems["problem"]):
        yield Table(
            "photo_problems",
            text("Photos that could not be measured"),
            text("These take no part in any figure."),
            measured.problems[["file", "label"]].assign(
                code=[Problem(fact.code).name.lower() for fact in facts],
                reason=facts.map(problem_cell),
            ),
            [Column(text("Photo"), "file"), Column(text("Reason"), facts.map(say))],
        )
    if len(measured.passed_over):
        yield Table(
            "files_passed_over",
            text("Files that were passed over"),
            text("These are in no format of photos that is read, or were saved again."),
            measured.passed_over,
            [Column(text("File"), "file")],
        )
