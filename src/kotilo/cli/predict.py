"""`kotilo predict`: naming new specimens with a saved model."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from kotilo.cli import output, sheets
from kotilo.cli.options import format_from
from kotilo.data.inputs import Inputs, input_among
from kotilo.data.kind import holds_photos
from kotilo.data.tables.match import need_column
from kotilo.errors import UserError
from kotilo.identify import naming, predictions_table, spot_check
from kotilo.identify.drawing import Drawing
from kotilo.identify.new_data import Source
from kotilo.identify.predictions_table import Predicted, Tally
from kotilo.launch.cores import usable_cores
from kotilo.model import model_file
from kotilo.model.model import Model
from kotilo.model.settings import ModelSettings
from kotilo.study.validation import validate
from kotilo.wording import count, listing

if TYPE_CHECKING:
    from kotilo.data.photos.measure import Measurements


def main(options: Namespace) -> int:
    inputs = options.data, options.model, options.metadata
    target = output.checked_target(options, *inputs)
    model = model_file.load(options.model)
    accuracy = _accuracy(options.accuracy) if options.accuracy else model.card.accuracy
    source, tally = source_from(options), Tally()
    photos: list[Measurements] = []
    if options.sheets and not holds_photos(source.path):
        raise UserError(
            f"--sheets draws photos, but {source.path} is no folder of them."
        )
    sheets.claim(options.sheets, *inputs)

    def parts() -> Iterator[Predicted]:
        for part in source.parts(model):
            photos.extend(filter(None, [part.photos]))
            label = model.card.data.label
            if options.label:
                label = need_column(part.table, options.label, "--label")
            yield predictions_table.predict(model, part, accuracy, label, tally)

    drawing = Drawing(model, accuracy, options.spot_check, options.seed)
    output.write(target, drawing.frames(parts()))
    print(*_summary(model, tally, drawing, target), sep="\n")
    for measured in photos:
        sheets.draw(options.sheets, options.data, measured)
    if (scores := tally.scores(model.card.classes)) is not None:
        print(*_scored(model, scores, tally), sep="\n")
    elif tally.labelled and not holds_photos(source.path):
        labels = sorted({label for label, _, _ in tally.labelled})
        print(f"Not scored, as the model knows none of the labels: {listing(labels)}.")
    _write_scores(scores, target, inputs, options.overwrite)
    return 0


def _write_scores(
    scores: pd.DataFrame | None, target: Path, inputs: Inputs, overwrite: bool
) -> None:
    """Write the errors by class beside `target`, or say what lies there instead."""
    file = target.with_name(f"{target.stem}-scores.csv")
    if input_among([file], inputs):
        if scores is not None:
            print(
                f"The errors by class were not written, as {file} is an input. To get "
                "them, name another file with --out."
            )
    elif scores is not None and (overwrite or not file.exists()):
        output.write(file, [scores])
        print(f"Errors by class: {file}")
    elif file.exists():
        remedy = "Delete it" if scores is None else "Add --overwrite to replace it"
        print(f"{file} is from before, and does not describe {target}. {remedy}.")


def source_from(options: Namespace) -> Source:
    return Source(
        Path(options.data),
        format_from(options),
        getattr(options, "id", None),
        options.metadata,
        options.cores or usable_cores(),
    )


def _accuracy(text: str) -> float:
    try:
        value = float(text.strip("% ").replace(",", "."))
    except ValueError:
        raise UserError(f"--accuracy {text} is no number. Write 0.99 or 99%.") from None
    share = value / 100 if value > 1 or "%" in text else value
    return validate(ModelSettings, {"accuracy": share}).accuracy


def _summary(
    model: Model, tally: Tally, drawing: Drawing, target: Path
) -> Iterator[str]:
    drawn = drawing.check.drawn if drawing.check else 0
    marked, named = tally.marked + drawn, count(tally.rows - tally.unnamed, "specimen")
    reasons = tally.reasons + Counter({naming.Reason.SPOT_CHECK: drawn})
    yield f"Named {named} with {model.card.experiment}: {target}"
    if tally.unnamed:
        yield f"Kept without a name, as not measured: {count(tally.unnamed, 'row')}."
    how = " Use `kotilo review`, or write each class, or ok, in the column `corrected`."
    yield f"To review: {marked:,} ({marked / tally.rows:.0%}).{how if marked else ''}"
    yield from (f"  {why.value}: {n:,}" for why, n in reasons.most_common())
    if marked < tally.rows:
        scope = ", if they are like the labelled ones"
        if group := model.card.data.group:
            scope = f" on average; a new {group} can do much worse"
        wanted = round(100 * drawing.wanted, 1)
        yield f"About {wanted:g}% or more of the rest should be right{scope}."
    if drawing.redrawn:
        yield "Other rows are accepted than before, so the earlier spot check is void."
    if drawing.check:
        yield spot_check.describe(drawing.check)
    yield from list(dict.fromkeys(tally.notes))[:10]
    if warning := naming.warning(tally.other_units, tally.shifted):
        yield f"Warning: {warning}"


def _scored(model: Model, scores: pd.DataFrame, tally: Tally) -> Iterator[str]:
    total = scores.sum(numeric_only=True)
    n, wrong, accepted = (
        int(total[name]) for name in ("specimens", "wrong", "accepted")
    )
    low, high = tally.interval()
    expected = " or ".join(f"{a.error:.1%}" for a in model.card.assessments.values())
    if len(model.card.assessments) > 1:
        expected += f", from a new or a known {model.card.data.group}"
    yield (
        f"Of {n:,} labelled specimens {wrong / n:.1%} are misnamed (95% interval "
        f"{low:.1%} to {high:.1%}); the model expected {expected}."
    )
    if accepted:
        right = 1 - total["accepted_wrong"] / accepted
        yield f"Of the {accepted:,} that were accepted, {right:.1%} are right."
    if unknown := sorted(set(scores["class"]) - set(model.card.classes)):
        yield f"The model does not know, and so misnames: {', '.join(unknown[:10])}."
