"""The report's sections put together, and written with the terminal's summary."""

import shutil
import textwrap
from pathlib import Path

from kotilo.report.items import Report, Section, plain_text
from kotilo.report.results import Results
from kotilo.report.sections import (
    answer,
    comparison,
    confusions,
    data,
    model,
    photos,
    reproduce,
    sweeps,
    variables,
)
from kotilo.report.text import text
from kotilo.report.write import write_report

WIDTH = 88


def build(results: Results) -> Report:
    profile = results.profile
    return Report(
        title=f"Naming the specimens of {profile.source}",
        subtitle=text(
            "{:,} specimens, {} classes, {} variables, {} splits",
            profile.specimens,
            len(profile.classes),
            len(profile.features),
            results.best["splits"],
        ),
        answer=answer.blocks(results),
        sections=[
            Section("The data", [*data.blocks(results)]),
            Section("The photos", [*photos.blocks(results)]),
            Section("The comparison", [*comparison.blocks(results)]),
            Section("Confusions", [*confusions.blocks(results)]),
            Section("Variables", [*variables.blocks(results)]),
            Section("Sweeps and tuning", [*sweeps.blocks(results)]),
            Section("The model", [*model.blocks(results)]),
            Section("Methods, and how to reproduce", [*reproduce.blocks(results)]),
        ],
    )


def render(results: Results, folder: Path, threads: int) -> None:
    report, settings = build(results), results.study.report
    write_report(report, settings, folder, threads)
    (folder / "settings.yaml").write_text(reproduce.settings_text(results), "utf-8")
    if results.model_step:
        shutil.copyfile(results.model_step / "model.kotilo", folder / "model.kotilo")
    lines = [
        textwrap.fill(line, WIDTH, subsequent_indent="  " * line.startswith("- "))
        for line in plain_text(report.answer, settings.decimal_mark).split("\n")
    ]
    summary = [_ranking(results, settings.decimal_mark), "", *lines, ""]
    (folder / "summary.txt").write_text("\n".join(summary), "utf-8")


def _ranking(results: Results, decimal_mark: str) -> str:
    group = results.profile.group
    header = [
        "rank",
        "method",
        f"error by {group}" if group else "error",
        "95% interval",
    ]
    rows = [[*header, *["random splits"] * bool(results.ungrouped), ""]]
    for _, row in results.errors.iterrows():
        cells = [
            text("{:.1%}", row["mean_error"]),
            text("{:.1%} to {:.1%}", row["error_low"], row["error_high"]),
        ]
        if results.ungrouped:
            cells.append(text("{:.1%}", row["random_mean_error"]))
        rank = str(row["rank"]).replace("<NA>", "-")
        note = f"{row['failed']} fits failed" if row["failed"] else ""
        rows.append(
            [rank, row["experiment"], *(c.plain(decimal_mark) for c in cells), note]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place == 1 else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )
