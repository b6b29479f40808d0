"""`kotilo predict`: naming new specimens with a saved model."""

import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from kotilo.cli import output, sheets
from kotilo.cli.options import format_from
from kotilo.core.errors import UserError
from kotilo.launch.cores import usable_cores
from kotilo.model import model_file
from kotilo.model.settings import ModelSettings
from kotilo.names.files import journal_of
from kotilo.photos.kind import holds_photos
from kotilo.present.terminal import predict as shown
from kotilo.specimens.taxa import Taxa
from kotilo.study.validation import validate
from kotilo.survey import loose
from kotilo.survey.codes import NewData
from kotilo.survey.new_data import Source
from kotilo.survey.predictions import Asking, predict
from kotilo.tables.write import write


def main(options: Namespace) -> int:
    inputs = options.data, options.model, options.metadata, options.taxa
    target = output.checked_target(options, *inputs)
    model = model_file.load(options.model)
    accuracy, budget = wanted_accuracy(options.accuracy), wanted_budget(options.budget)
    asking = Asking(accuracy, budget, options.spot_check, options.seed)
    source = replace(source_from(options, options.data), earlier=target)
    if options.sheets and not holds_photos(source.path):
        raise UserError(NewData.SHEETS_OF_TABLE(path=source.path))
    sheets.claim(options.sheets, *inputs)
    taxa = Taxa.read(options.taxa)
    replaced = loose.put_by(target, model)
    frames, tally = predict(
        model, source.parts(model), asking, options.label, replaced, taxa
    )
    write(target, frames)
    journal_of(target).unlink(missing_ok=True)  # Its ids are those of the old rows.
    print(*shown.summary(model.card, tally, target), sep="\n")
    if tally.photos:
        sheets.draw(options.sheets, options.data, tally.photos)
    for line in shown.scores(model.card, tally):
        print(line)
    scores = tally.scores.table(model.card.classes)
    save = None if scores is None else partial(write, parts=[scores])
    file = target.with_name(f"{target.stem}-scores.csv")
    output.write_beside(file, NewData.SCORES(), save, options, inputs)
    return 0


def source_from(options: Namespace, path: str) -> Source:
    return Source(
        Path(path).expanduser(),
        format_from(options),
        getattr(options, "id", None),
        options.metadata,
        options.cores or usable_cores(),
        keeps_names=True,
        label=getattr(options, "label", None),
    )


def wanted_accuracy(text: str | None) -> float | None:
    if not text:
        return None
    try:
        value = float(text.strip("% ").replace(",", "."))
    except ValueError:
        raise UserError(NewData.BAD_ACCURACY(given=text)) from None
    share = round(value / 100, 12) if value > 1 or "%" in text else value
    return validate(ModelSettings, {"accuracy": share}).accuracy


def wanted_budget(given: str | None) -> float | None:
    """Return a number of specimens, or their share, which is under 1."""
    if given is None:
        return None
    if given.strip().isdecimal():
        return int(given)
    try:
        share = float(given.strip("% ").replace(",", ".")) / (
            100 if "%" in given else 1
        )
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise UserError(NewData.BAD_BUDGET(given=given))
    return sys.maxsize if share == 1 else share
