"""The report's sections put together, and written with the terminal's summary."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

import pandas as pd

from kotilo.core.drafts import link
from kotilo.plan.contents import section_of
from kotilo.present.language import N_
from kotilo.present.profile import variables_in_words
from kotilo.present.report.items import Block, Report, Section, plain_text
from kotilo.present.report.results import Results
from kotilo.present.report.sections import (
    answer,
    comparison,
    confusions,
    data,
    model,
    paragraph,
    photos,
    reproduce,
    shapes,
    tuning,
    variables,
)
from kotilo.present.report.write import write_report
from kotilo.present.text import Text, as_text, interval, joined, ntext, number, text
from kotilo.store.model import finish_model

WIDTH = 88


def build(results: Results) -> Report:
    def analyses(chapter: str) -> Iterator[Block]:
        for name, found in results.analyses.items():
            if chapter == (section := import_module(section_of(name))).CHAPTER:
                yield from section.blocks(results, found)

    profile = results.profile
    sizes = [
        ntext("{n:,} specimen", "{n:,} specimens", n=profile.specimens),
        ntext("{n} class", "{n} classes", n=len(profile.classes)),
        variables_in_words(profile),
        ntext("{n} split", "{n} splits", n=results.best["splits"]),
    ]
    title = N_("Naming the specimens in “{source}”")
    if results.measured:
        title = N_("Naming the specimens in the folder “{source}”")
        n = results.measured.outlines["file"].nunique()
        pictures = ntext("{n:,} photo", "{n:,} photos", n=n)
        if results.has_trays:
            pictures = ntext("{n:,} photo of a tray", "{n:,} photos of trays", n=n)
        sizes.insert(1, pictures)
    return Report(
        title=text(title, source=profile.source),
        subtitle=joined(sizes, ", "),
        answer=answer.blocks(results),
        sections=[
            Section(
                text("The data"),
                [*data.blocks(results), *shapes.blocks(results), *analyses("data")],
            ),
            Section(text("The photos"), [*analyses("photos"), *photos.blocks(results)]),
            Section(
                text("The comparison"),
                [*comparison.blocks(results), *analyses("comparison")],
            ),
            Section(text("Confusions"), [*confusions.blocks(results)]),
            Section(
                text("Variables"), [*variables.blocks(results), *analyses("variables")]
            ),
            Section(
                text("Sweeps and tuning"),
                [*analyses("tuning"), *tuning.blocks(results)],
            ),
            Section(text("The model"), [*model.blocks(results), *analyses("model")]),
            Section(
                text("Methods, and how to reproduce"), [*reproduce.blocks(results)]
            ),
        ],
    )


def render(
    results: Results, folder: Path, threads: int, earlier: Iterable[Path]
) -> None:
    """Write the results in `folder`, reusing what fits from `earlier` ones."""
    report, settings = build(results), results.study.report
    write_report(report, settings, folder, threads, earlier)
    (folder / "settings.yaml").write_text(reproduce.settings_text(results), "utf-8")
    bibtex = paragraph.written(results)[1].bibtex
    (folder / paragraph.BIBTEX).write_text(bibtex, "utf-8")
    for files in results.files:
        shutil.copytree(files, folder, copy_function=link, dirs_exist_ok=True)
    if results.model_step:
        source, sha256 = results.profile.source, results.contents.sha256
        finish_model(results.model_step, source, sha256, folder / "model.kotilo")
    lines = wrapped(plain_text(report.answer, settings.decimal_mark))
    summary = [_ranking(results, settings.decimal_mark), *_key(results), "", *lines, ""]
    (folder / "summary.txt").write_text("\n".join(summary), "utf-8")


def wrapped(paragraphs: str) -> list[str]:
    """Fit each to a terminal. An address or an option stays whole, to be copied."""
    return [
        textwrap.fill(
            line,
            WIDTH,
            subsequent_indent="  " if line[:2] == "- " else "",
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in paragraphs.split("\n")
    ]


def _key(results: Results) -> list[str]:
    """Spell out the words in brackets, and why the model's error is another."""
    sets = dict.fromkeys(
        f"({each.variables}): {results.names.variables(each.variables)}"
        for each in results.names.experiments.values()
        if each.recipe.inputs != "measured"
    )
    return [*sets, *(wrapped(str(text(answer.MODEL_APART))) if results.card else ())]


def _ranking(results: Results, decimal_mark: str) -> str:
    group, by = results.profile.group, results.ranked_by
    mean, low, high = by.columns
    name = (
        text("{measure} by {group}", measure=by.name, group=group) if group else by.name
    )
    header = [text("rank"), text("method"), name, text("95% interval")]
    if by.key != "error":
        header.append(text("error"))
    if results.ungrouped:
        header.append(text("random splits"))
    table = [[*header, Text()]]
    for _, row in results.errors.iterrows():
        cells = [
            as_text("-") if pd.isna(row["rank"]) else number(row["rank"]),
            as_text(row["experiment"]),
            by.of(row),
        ]
        cells.append(interval(by.shown(row[low]), by.shown(row[high])))
        if by.key != "error":
            cells.append(number(row["mean_error"], ".1%"))
        if results.ungrouped:
            cells.append(by.shown(row[f"random_{mean}"]))
        failed = ntext("{n} fit failed", "{n} fits failed", n=row["failed"])
        table.append([*cells, failed if row["failed"] else Text()])
    rows = [[cell.plain(decimal_mark) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place == 1 else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )
