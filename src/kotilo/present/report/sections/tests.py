"""The tests of differences between methods."""

from collections.abc import Iterator

import pandas as pd

from kotilo.present.report.items import Block, Column, Heading, Table
from kotilo.present.report.results import Results
from kotilo.present.text import Text, joined, text

OVERCONFIDENT = ["plain_t", "plain_p", "paired_t", "paired_p"]


def pair_columns(results: Results, pairs: pd.DataFrame) -> list[Column]:
    return [
        Column(header, [*map(results.names.label, pairs[side])])
        for side, header in (("first", text("First")), ("second", text("Second")))
    ]


def how_to_read(results: Results) -> Text:
    return text(
        "The difference is the first's {measure} minus the second's, with its 95% "
        "interval. The p-value comes from a t test with the {unit} as its unit; that "
        "of the corrected resampled t test, which on random splits misses many real "
        "differences, stands beside it. Wins, ties and losses count the first's "
        "splits, or its rounds of folds. “Equal” is the probability that the true "
        "difference is under 0.01.",
        measure=results.ranked_by.name,
        unit=results.unit,
    )


def blocks(results: Results) -> Iterator[Block]:
    pairs = results.ranking["comparisons"]
    if pairs.empty:
        return
    yield Heading(text("Are the differences real?"))
    honest = pairs.drop(columns=OVERCONFIDENT)
    holm = text(
        "Holm's p, unlike the intervals, allows for all the tests of this table."
    )
    caption = joined([how_to_read(results), holm])
    against_best = results.ranking["against_best"].drop(columns=OVERCONFIDENT)
    yield Table(
        "against_the_best",
        text("The best method against the other ranked ones"),
        caption,
        against_best,
        [pair_columns(results, against_best)[1], *test_columns(against_best)],
    )
    yield Table(
        "comparisons",
        text("Every pair of methods"),
        caption,
        honest,
        [*pair_columns(results, honest), *test_columns(honest)],
        labels=2,
        place="folded",
    )
    yield overconfident_table(
        results, "overconfident_tests", text("The plain and paired t tests"), pairs
    )
    if "best_of_many" in results.ranking:
        name = results.ranked_by.name
        yield Table(
            "best_of_many",
            text(
                "The best method's {measure}, allowing for its being chosen",
                measure=name,
            ),
            text(
                "The best of many is partly the luckiest. The corrected figure picks "
                "the best on resampled specimens (or groups), and scores it on those "
                "left out."
            ),
            results.ranking["best_of_many"],
            [
                Column(text("Methods ranked"), "experiments"),
                Column(text("Best {measure}", measure=name), "best_error", ".3f"),
                Column(text("Corrected"), "corrected_error", ".3f"),
                Column(text("95% interval"), "low", ".3f", to="high"),
            ],
            place="folded",
        )


def test_columns(pairs: pd.DataFrame) -> list[Column]:
    tally = [f"{row.wins}–{row.ties}–{row.losses}" for row in pairs.itertuples()]
    return [
        Column(text("Difference"), "difference", "+.3f"),
        Column(text("95% interval"), "low", "+.3f", to="high"),
        Column("p", "p_value", "p"),
        Column(text("Holm's p"), "p_holm", "p"),
        Column(text("Corrected t's p"), "corrected_p", "p"),
        Column(text("Wins–ties–losses"), tally),
        Column(text("Equal"), "p_equal", ".0%"),
    ]


def overconfident_table(
    results: Results, name: str, title: Text, pairs: pd.DataFrame
) -> Table:
    return Table(
        name,
        text("{title} (overconfident)", title=title),
        text(
            "These treat the splits as independent samples, which they are not, so "
            "they find differences that are not there. They are given only for "
            "comparing with older work: draw no conclusion from them."
        ),
        pairs[["first", "second", "difference", *OVERCONFIDENT, "optimistic"]],
        [
            *pair_columns(results, pairs),
            Column("t", "plain_t", ".2f", group=text("Plain")),
            Column("p", "plain_p", "p", group=text("Plain")),
            Column("t", "paired_t", ".2f", group=text("Paired")),
            Column("p", "paired_p", "p", group=text("Paired")),
        ],
        labels=2,
        place="linked",
    )
