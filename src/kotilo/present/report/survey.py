"""The survey's report: what was found, when and where, and how far to trust it."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from kotilo.core.facts import Fact
from kotilo.present.figures import composition, season
from kotilo.present.language import N_
from kotilo.present.messages import say
from kotilo.present.report.default_names import for_reader
from kotilo.present.report.items import (
    Block,
    Bullets,
    Caution,
    Column,
    Figure,
    Picture,
    Report,
    Section,
    Table,
)
from kotilo.present.report.write import write_report
from kotilo.present.text import Text, Words, class_name, interval, joined, ntext, text
from kotilo.study.report_settings import ReportSettings
from kotilo.survey import sizes
from kotilo.survey.codes import Counted, Size
from kotilo.survey.findings import Findings
from kotilo.survey.season_codes import Season
from kotilo.survey.totals import EVERY_RANK, OWN_CLASS

PANELS, MOST_PAGES, MOST_BARS, MOST_NOTES = 12, 3, 40, 30
TO_DO = (Season.NOT_OPENED, Season.WAITING, Season.CONFLICTS)
OF_DRAWS = (Season.COUNTED, Season.REACHED, Season.SHORT, Season.UNDECIDED)
QUANTITIES = {
    sizes.BIOVOLUME: N_("Biovolume from the area (mm³)"),
    sizes.ELLIPSOID: N_("Biovolume as ellipsoids (mm³)"),
    sizes.BIOMASS: N_("Biomass (mg)"),
}
INDICES = {
    "richness": N_("Richness"),
    "shannon": N_("Shannon's index"),
    "simpson": N_("Simpson's index"),
}
HEADERS = {
    "batch": N_("Batch"),
    "sample": N_("Sample"),
    "date": N_("Date"),
    "station": N_("Station"),
}
VERDICTS = {
    "reached": N_("as right as wanted"),
    "short": N_("falls short"),
    "undecided": N_("undecided"),
    "not opened": N_("not looked at"),
}
UNITS = str.maketrans("23u", "²³µ")


def render(
    found: Findings, settings: ReportSettings, folder: Path, earlier: Iterable[Path]
) -> None:
    # The study's title is that of its comparison.
    untitled = settings.model_copy(update={"title": None})
    write_report(build(found), untitled, folder, 1, earlier)


def build(found: Findings) -> Report:
    samples, dates = (
        found.tables["samples"],
        found.tables["samples"]["date"].replace("", np.nan).dropna(),
    )
    about = [
        ntext(
            "{n:,} batch", "{n:,} batches", n=found.tables["batches"]["batch"].nunique()
        ),
        ntext("{n:,} sample", "{n:,} samples", n=len(samples)),
    ]
    if stations := samples["station"].replace("", np.nan).nunique():
        about.append(ntext("{n:,} station", "{n:,} stations", n=stations))
    if dates.nunique() > 1:
        about.append(interval(dates.min()[:10], dates.max()[:10]))
    return Report(
        title=found.title or text("What the survey found"),
        subtitle=joined(about, ", "),
        answer=[*_answer(found)],
        sections=[
            Section(text("Densities"), [*_densities(found)]),
            Section(text("Composition"), [*_composition(found)]),
            Section(text("Size and mass"), [*_sizes(found)]),
            Section(text("Richness and diversity"), [*_diversity(found)]),
            Section(text("The photos"), [*_plates(found)]),
            Section(text("The model, batch by batch"), [*_errors(found)]),
            Section(text("The archives"), [*_archives(found)]),
            Section(text("What was assumed or left out"), [*_notes(found)]),
        ],
    )


def _answer(found: Findings) -> Iterator[Block]:
    whole = found.whole
    table = whole[whole["rank"] == OWN_CLASS].set_index("taxon")
    table = table.sort_values("corrected", ascending=False, kind="stable")
    living = table["corrected"][table.index.isin(found.living)]
    table = table.assign(share=living / max(living.sum(), 1))
    present = living.index[living >= 0.5]
    commonest = [
        text("{name:class} ({share:.0%})", name=name, share=share)
        for name, share in table["share"][present[:3]].items()
    ]
    lead = ntext(
        "The samples hold {n:,} living specimen in {classes}.",
        "The samples hold {n:,} living specimens in {classes}.",
        n=round(living.sum()),
        classes=ntext("{n:,} class", "{n:,} classes", n=len(present)),
    )
    most = text("Most often counted: {names}.", names=commonest)
    yield joined([lead, most if commonest else ""])
    if to_do := [say(fact) for fact in found.summary.facts if fact.code in TO_DO]:
        yield from map(Caution, to_do)
    else:
        yield text("Nothing is left to look at.")
    yield Table(
        "classes",
        text("What was found"),
        text(
            "The specimens counted in all samples, corrected for the model's mistakes. "
            "The share is of the living ones. An interval needs a person to have "
            "looked at every batch."
        ),
        table.drop(columns="rank").reset_index(names="class"),
        [
            Column(text("Class"), "class", "class"),
            *_counted(),
            Column(text("Share"), "share", ".1%"),
        ],
    )


def _counted() -> list[Column]:
    return [
        Column(text("Specimens"), "corrected", "d"),
        Column(text("95% interval"), "low", "d", to="high"),
        Column(text("Named by a person"), "named_by_hand", "d"),
    ]


def _per(found: Findings) -> Text:
    """Say what the figures that allow for the effort are of."""
    units = set(found.tables["samples"]["unit"])
    if found.tallies.per != "density_":
        is_whole = found.tallies.per == "total_"
        return text("In the whole sample") if is_whole else text("As counted")
    if len(units) == 1 and (unit := units.pop()):
        return text("Per {unit}", unit=unit.translate(UNITS))
    return text("Per unit of volume or area")


def _points(table: pd.DataFrame, value: str, low: str, high: str) -> pd.DataFrame:
    """Place the rows by date if any has one, and else by name."""
    points = (
        table[[value, low, high]]
        .astype(float)
        .set_axis(["value", "low", "high"], axis=1)
    )
    points["station"] = table.get("station", "")
    if "date" in table and (table["date"] != "").any():
        days = pd.to_datetime(table["date"].str[:10], format="ISO8601")
        return points.assign(x=days).dropna(subset="x")
    return points.assign(
        x=_names(
            table.filter(["batch", "sample"])
            if "sample" in table
            else table[["station"]]
        )
    )


def _names(keys: pd.DataFrame) -> pd.Series:
    """Join the columns, less the batch or the sample if the rest tell rows apart."""
    for name in ("batch", "sample"):
        if name in keys and keys.shape[1] > 1:
            rest = keys.drop(columns=name)
            is_enough = len(rest.drop_duplicates()) == len(keys.drop_duplicates())
            keys = rest if is_enough else keys
    first, *others = (keys[name].astype(str).map(for_reader) for name in keys)
    return (first.str.cat(others, sep="  ") if others else first).str.strip()


def _key_columns(table: pd.DataFrame) -> list[Column]:
    return [
        Column(text(header), [*map(for_reader, table[name])])
        for name, header in HEADERS.items()
        if name in table and (table[name] != "").any()
    ]


def _densities(found: Findings) -> Iterator[Block]:
    table, per = found.densities, found.tallies.per
    figures = [per + name for name in ("corrected", "low", "high")]
    by_class = table.groupby("class", sort=False)
    sums = by_class[figures[0]].sum().sort_values(ascending=False, kind="stable")
    classes = sorted(sums.index[sums > 0], key=lambda name: name not in found.living)
    meaning = text(
        "The 95% intervals allow for the model's mistakes and for the luck of the "
        "catch, but not for how patchy the site is."
    )
    if not per:
        meaning = text(
            "These are counts, as no volumes, areas or fractions were given. The 95% "
            "intervals allow for the model's mistakes."
        )
    if found.is_by_month:
        meaning += " " + text("A station's samples of one month are added up.")
    elif "date" in table:
        meaning += " " + text("A station's samples of one day are added up.")
    for page, start in enumerate(
        range(0, min(len(classes), PANELS * MOST_PAGES), PANELS)
    ):
        panels = [
            (class_name(name), _points(by_class.get_group(name), *figures))
            for name in classes[start : start + PANELS]
        ]
        yield Figure(
            f"densities_{page + 1}" if page else "densities",
            text("Less common classes")
            if page
            else text("Each class through the season"),
            joined([text("Each panel has its own scale."), meaning]),
            partial(season.series, panels, _per(found)),
            place="folded" if page else "open",
        )
    keys = _key_columns(table)
    yield Table(
        "densities",
        text("Each class by date and station"),
        meaning,
        table,
        [
            *keys,
            Column(text("Class"), "class", "class"),
            Column(_per(found), figures[0], ".3g"),
            Column(text("95% interval"), figures[1], ".3g", to=figures[2]),
        ],
        labels=len(keys) + 1,
        place="folded",
    )


def _composition(found: Findings) -> Iterator[Block]:
    living, samples = (
        found.tallies.rolled_up(found.tallies.classes, found.living),
        found.tables["samples"],
    )
    days = samples.assign(date=samples["date"].str[:10], month=samples["date"].str[:7])
    ways = [["batch", "sample"], ["batch"]]
    if (days["date"] != "").all():
        ways = [["station", "date"], ["station", "month"], ["month"], *ways]
    names = next(
        (own for way in ways if (own := _names(days[way])).nunique() <= MOST_BARS),
        days["batch"],
    )
    counts = pd.DataFrame(living.corrected, columns=living.classes)
    whole = (
        counts.div(np.nan_to_num(living.fractions, nan=1), axis=0).groupby(names).sum()
    )
    seen = counts.groupby(names).sum().sum(axis=1)
    if seen.any():
        yield Figure(
            "composition",
            text("The shares of the living classes"),
            text("At the right is the number of specimens that each bar rests on."),
            partial(
                composition.composition,
                whole.mul(seen / whole.sum(axis=1), axis=0).fillna(0),
            ),
        )
    ranks = found.whole[~found.whole["rank"].isin([OWN_CLASS, EVERY_RANK])]
    if len(ranks):
        yield Table(
            "ranks",
            text("The counts at each rank"),
            text(
                "A mistake within a taxon does not change its count, so its interval "
                "may be narrower than those of its parts. Specimens that are not "
                "identified to a rank are marked indet. there. The file {file:code} "
                "has these for each sample.",
                file="ranks.csv",
            ),
            ranks,
            [
                Column(text("Rank"), [*map(for_reader, ranks["rank"])]),
                Column(text("Taxon"), [*map(for_reader, ranks["taxon"])], "class"),
                *_counted(),
            ],
            labels=2,
        )


def _is_of_sizes(fact: Fact) -> bool:
    return (fact["note"] if fact.code == Counted.OF_BATCH else fact).code in list(Size)


def _sizes(found: Findings) -> Iterator[Block]:
    yield from map(say, filter(_is_of_sizes, found.summary.facts))
    if found.tables["sizes"].empty:
        return
    per = found.tallies.per
    figures = [per + name for name in ("corrected", "low", "high")]
    table = found.tables["sizes"][found.tables["sizes"]["rank"] == EVERY_RANK].drop(
        columns=["rank", "taxon"]
    )
    table = found.tables["samples"][list(HEADERS)].merge(table)
    if len(table):
        panels = [
            (text(QUANTITIES[name]), _points(own, *figures))
            for name, own in table.groupby("quantity", sort=False)
        ]
        caption = text(
            "The sum over each sample's living specimens, with 95% intervals. A "
            "biovolume is that of a sphere with the specimen's area, or of an "
            "ellipsoid that is as deep as it is wide. The file {file:code} has every "
            "taxon.",
            file="sizes.csv",
        )
        draw = partial(season.series, panels, _per(found))
        yield Figure("biovolume", text("Biovolume and biomass"), caption, draw)
        keys = _key_columns(table)
        yield Table(
            "biovolume",
            text("Biovolume and biomass by sample"),
            caption,
            table,
            [
                *keys,
                Column(
                    text("Quantity"), [text(QUANTITIES[q]) for q in table["quantity"]]
                ),
                Column(_per(found), figures[0], ".3g"),
                Column(text("95% interval"), figures[1], ".3g", to=figures[2]),
            ],
            labels=len(keys) + 1,
            place="folded",
        )
    if len(found.tables["spectra"]):
        sized = found.tables["samples"].merge(
            found.tables["sizes"][["batch", "sample"]].drop_duplicates()
        )
        has_stations = (sized["station"] != "").all()
        sized["group"] = sized["station" if has_stations else "batch"]
        sums = found.tables["spectra"].merge(sized[["batch", "sample", "group"]])
        means = sums.groupby(["group", "from_mm3", "to_mm3"], as_index=False)[
            "normalized"
        ].sum()
        means["normalized"] /= means["group"].map(sized["group"].value_counts())
        label = text("Normalized biovolume (mm³ / mm³). {per}", per=_per(found))
        yield Figure(
            "spectra",
            text("Normalized size spectra"),
            text(
                "The biovolume in each size class, over the width of the class, as a "
                "mean of the samples. Each class is twice as wide as the one before. "
                "It takes the names as they stand, and has no intervals. The file "
                "{file:code} has each sample's.",
                file="spectra.csv",
            ),
            partial(season.spectra, means, label),
        )


def _diversity(found: Findings) -> Iterator[Block]:
    table = found.tables["samples"][list(HEADERS)].merge(found.tables["diversity"])
    caption = text(
        "Of the living taxa among each sample's specimens, with life stages taken "
        "together. Richness is the number of taxa, Shannon's index uses natural "
        "logarithms, and Simpson's is the chance that two specimens differ. The 95% "
        "intervals allow for the model's mistakes only. Richness grows with the number "
        "of specimens, so compare samples of a like size."
    )
    panels = [
        (text(INDICES[name]), _points(table, name, f"{name}_low", f"{name}_high"))
        for name in ("richness", "shannon")
    ]
    draw = partial(season.series, panels, "")
    yield Figure("diversity", text("Richness and diversity"), caption, draw)
    keys = _key_columns(table)
    columns = [*keys, Column(text("Specimens"), "specimens", "d")]
    for name, words in INDICES.items():
        digits, group = "d" if name == "richness" else ".2f", text(words)
        columns.append(Column(text("Value"), name, digits, group=group))
        columns.append(
            Column(
                text("95% interval"),
                f"{name}_low",
                digits,
                to=f"{name}_high",
                group=group,
            )
        )
    title = text("Richness and diversity by sample")
    yield Table(
        "diversity", title, caption, table, columns, labels=len(keys), place="folded"
    )


def _plates(found: Findings) -> Iterator[Block]:
    if found.plates:
        yield text(
            "Under each specimen is who named it: a person, or the model with its "
            "probability. The model's are spread from its surest to its least sure. "
            "The photos are not to one scale."
        )
    for name, own in found.plates.items():
        captions: list[Words] = [
            text("a person")
            if row.by_hand
            else text("model, {p:.0%}", p=row.probability)
            for row in own.itertuples()
        ]
        draw = partial(season.plate, list(own["crop"]), captions)
        yield Picture(("plates", name), class_name(name), "", draw)


def _errors(found: Findings) -> Iterator[Block]:
    table, samples = found.tables["batches"], found.tables["samples"]
    begun = samples[samples["date"] != ""].groupby("batch")["date"].min()
    table = table.sort_values(
        "batch", key=lambda names: names.map(begun), kind="stable"
    )
    caption = text(
        "How often the model that named each batch was wrong, as the specimens drawn "
        "for a person measured it, with 95% intervals. The counts allow for this."
    )
    if table["error"].notna().any():
        figures = table.filter(regex="error").astype(float).assign(batch=table["batch"])
        draw = partial(season.errors, figures)
        yield Figure("errors", text("The model's error"), caption, draw)
    verdicts = [text(VERDICTS[v]) if v in VERDICTS else None for v in table["verdict"]]
    yield Table(
        "batches",
        text("The batches"),
        caption,
        table,
        [
            Column(text("Batch"), "batch"),
            Column(text("Specimens"), "specimens", "d"),
            Column(text("Named by a person"), "named", "d"),
            Column(text("Waiting"), "waiting", "d"),
            Column(text("Model"), "model"),
            Column(text("Error"), "error", ".1%"),
            Column(text("95% interval"), "error_low", ".1%", to="error_high"),
            Column(text("Verdict"), verdicts),
        ],
    )


def _archives(found: Findings) -> Iterator[Block]:
    yield text(
        "{darwin:code} is for OBIS and GBIF, and {ecotaxa:code} for importing into "
        "EcoTaxa. Both say which names are a person's and which the model's.",
        darwin="darwin-core.zip",
        ecotaxa="ecotaxa.zip",
    )
    if missing := found.summary.missing:
        yield text("Nothing in them is made up. Before you publish them, note this:")
        yield Bullets(list(map(say, missing)))


def _notes(found: Findings) -> Iterator[Block]:
    notes = [n for n in found.summary.facts if n.code not in (*TO_DO, *OF_DRAWS)]
    notes = [note for note in notes if not _is_of_sizes(note)]
    points: list[Words] = list(map(say, notes[:MOST_NOTES]))
    if more := len(notes[MOST_NOTES:]):
        points.append(
            ntext(
                "There is {n:,} more such note.",
                "There are {n:,} more such notes.",
                n=more,
            )
        )
    if points:
        yield Bullets(points)
