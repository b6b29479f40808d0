"""`kotilo count`: abundances, corrected for the model's errors."""

from argparse import Namespace

from threadpoolctl import threadpool_limits

from kotilo.commands import output
from kotilo.commands.predict import source_from
from kotilo.identify import counts, model_file


def main(options: Namespace) -> int:
    target = output.checked_target(
        options, options.data, options.model, options.metadata
    )
    model = model_file.load(options.model)
    sampling = counts.Sampling(options.sample, options.fraction, options.volume)
    source = source_from(options)
    with threadpool_limits(source.cores):
        table, other_units = counts.count(model, source.parts(model), sampling)
    output.write(target, [table])
    samples = table["sample"].nunique()
    print(
        f"Counted {table['raw'].sum():,} specimens in {samples:,} "
        f"sample{'s' * (samples > 1)}, {table['named_by_hand'].sum():,} of them named "
        f"by a person: {target}"
    )
    if other_units:
        print(
            f"Warning: {', '.join(other_units)} may be in other units than in "
            "training. If so, these counts are wrong: convert them, and count again."
        )
    return 0
