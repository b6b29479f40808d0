"""Which variables matter to the model's method."""

from collections.abc import Iterator
from functools import partial

from kotilo.analysis.importance import TOGETHER
from kotilo.present.figures import rows
from kotilo.present.language import N_
from kotilo.present.report.default_names import for_reader
from kotilo.present.report.items import Block, Caution, Column, Figure, Heading, Table
from kotilo.present.report.results import Results, ShownMeasure, Tables
from kotilo.present.report.sections.answer import some_of
from kotilo.present.text import joined, ntext, text

CHAPTER = "variables"


def blocks(results: Results, found: list[Tables]) -> Iterator[Block]:
    table = found[0]["importance"]
    first, by = table.iloc[0], ShownMeasure(table["measure"].iloc[0])
    change = text("Rise in {measure}", measure=by.name)
    meaning = N_(
        "The rise in {measure} on {tested:,} test specimens when a variable's values "
        "are shuffled among the specimens, with its 95% interval."
    )
    if by.measure.higher_is_better:
        change = text("Fall in {measure}", measure=by.name)
        meaning = N_(
            "The fall in {measure} on {tested:,} test specimens when a variable's "
            "values are shuffled among the specimens, with its 95% interval."
        )
    names = table["variable"].map(for_reader)
    members = names.groupby(table["set"], sort=False).agg(list).tolist()
    sets = table.drop_duplicates("set").assign(
        name=[str(some_of(m, most=2)) for m in members]
    )
    method = results.names.phrase(first["experiment"])
    yield Heading(text("Which variables matter"))
    clear = sets["name"][sets["low"] > 0].tolist()
    leans = N_(
        "The variables that matter most to {method} are: {variables:semicolons}."
    )
    if not clear:
        leans = N_(
            "No single variable clearly matters to {method}: others make up for each, "
            "or none tells the classes apart."
        )
    yield text(leans, method=method, variables=clear[:3])
    if first["failed"]:
        yield Caution(
            ntext(
                "{n} of its fits failed, and uses no variable.",
                "{n} of its fits failed, and use no variable.",
                n=first["failed"],
            )
        )
    together = text(
        "Variables whose ranks correlate at {least} or more are shuffled together, as "
        "each would otherwise hide the others. One near zero may still tell the "
        "classes apart, if others tell the same.",
        least=TOGETHER,
    )
    caption = joined([text(meaning, measure=by.name, tested=first["tested"]), together])
    title = text("What {method} loses without each variable", method=method)
    in_percent = by.measure.most == 1
    yield Figure(
        "importance", title, caption, partial(rows.importance, sets, change, in_percent)
    )
    yield Table(
        "importance",
        text("{title}, as a table", title=title),
        caption,
        table,
        [
            Column(text("Variables"), [some_of(each, most=12) for each in members]),
            Column(change, "importance", ".3f"),
            Column(text("95% interval"), "low", ".3f", to="high"),
        ],
        shown=sets,
        place="folded",
    )
