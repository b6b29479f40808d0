"""`kotilo count`: abundances, corrected for the model's errors."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from kotilo.cli import output
from kotilo.cli.predict import source_from
from kotilo.identify import counts, naming
from kotilo.identify.sampling import Sampling
from kotilo.model import model_file
from kotilo.wording import count, listing


def main(options: Namespace) -> int:
    target = output.checked_target(
        options, options.data, options.model, options.metadata
    )
    model = model_file.load(options.model)
    sampling = Sampling(options.sample, options.fraction, options.volume)
    source = source_from(options)
    counted = counts.count(model, source.parts(model), sampling)
    output.write(target, [counted.table])
    print(*_summary(counted, model.card.classes, target), sep="\n")
    return 0


def _summary(counted: counts.Counts, classes: list[str], target: Path) -> Iterator[str]:
    table = counted.table
    totals = table.groupby("class")["raw"].sum()
    unmeasured = totals.get(counts.UNMEASURED, 0)
    yield (
        f"Counted {count(totals.sum() - unmeasured, 'specimen')} in "
        f"{count(table['sample'].nunique(), 'sample')}, "
        f"{table['named_by_hand'].sum():,} of them named by a person: {target}"
    )
    if new := sorted(set(totals.index) - {*classes, counts.UNMEASURED}):
        yield f"Counted as written, but the model does not know them: {listing(new)}."
    if unmeasured:
        yield f"Listed apart, for want of measurements: {count(unmeasured, 'row')}."
    if counted.unreviewed:
        yield (
            f"Not yet reviewed: {count(counted.unreviewed, 'marked specimen')}, "
            f"{counted.unlike:,} of them unlike the training specimens. A new species "
            "among those is counted as the classes that it resembles."
        )
    yield from counted.notes[:10]
    if warning := naming.warning(counted.other_units, counted.shifted):
        yield f"Warning: {warning}"
