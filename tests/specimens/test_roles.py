"""What each column is taken for, and what is said where that is in doubt."""

import shlex
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from simulated_columns import outcome

from kotilo.cli.options import put_assignments
from kotilo.core.errors import UserError
from kotilo.present.messages import say
from kotilo.present.profile import left_out
from kotilo.present.terminal.check import describe
from kotilo.specimens.codes import Feature, Label
from kotilo.specimens.expected import Expected, table_like
from kotilo.specimens.prepare import prepare, read_specimens
from kotilo.specimens.settings import DataSettings
from kotilo.study.sources import read as read_with
from kotilo.tables.settings import FormatSettings
from kotilo.tables.table import CellTable

CASES = Path(__file__).parent / "cases"
ALL_CLEAR = "found nothing that would mislead"
Y = np.arange(120) // 40


def case(name, **settings):
    label = "Class" if "flowcam" in name else "Species"
    return read_specimens(DataSettings(path=str(CASES / name), label=label, **settings))


def read(frame, **settings):
    return prepare(
        CellTable.of(frame, "t"), DataSettings(path="t", label="sp", **settings)
    )


def noise(y=Y, width=4):
    values = np.random.default_rng(0).normal(size=(len(y), width))
    return pd.DataFrame(values).add_prefix("v").assign(sp=y)


def finding(specimens, kind):
    return next(f for f in specimens.profile.findings if f.fact.code == kind)


@pytest.mark.parametrize(
    ("name", "specimens", "features", "groups"),
    [
        ("count-named-plate-number", 120, 3, 0),
        ("count-named-number", 75, 3, 0),
        ("sorted-by-length", 120, 3, 0),
        ("site-named-loc", 337, 5, 15),
        ("catalogue-numbers", 150, 4, 0),
        ("flowcam-positions", 75, 3, 0),
        ("trait-named-location", 108, 3, 0),
        ("group-restarts", 119, 3, 17),
        ("text-traits", 120, 5, 0),
        ("unmeasured-rows", 73, 3, 0),
        ("many-rare-labels", 36, 3, 0),
    ],
)
def test_tables_that_are_easily_misread(name, specimens, features, groups):
    profile = case(f"{name}.csv").profile

    assert profile.specimens == specimens
    assert (len(profile.features), profile.groups) == (features, groups)


def test_planted_columns_are_seldom_silently_wrong():
    outcomes = Counter(outcome(seed) for seed in range(300))

    assert outcomes["silently wrong"] <= 0.02 * 300
    assert outcomes["right"] >= 0.7 * 300


def test_numbers_that_a_spreadsheet_made_dates_are_refused():
    with pytest.raises(UserError, match=r"row 2, column 'Petal.Length'.*decimal"):
        case("excel-dates.xlsx")
    only_dates = [f"2024-0{1 + row % 9}-0{3 + row % 4}" for row in range(120)]
    with pytest.raises(UserError, match="makes dates of numbers"):
        read(noise().assign(length=only_dates))
    season = [f"2024-0{5 + row % 4}-{1 + row % 28:02}" for row in range(120)]
    assert "caught" not in read(noise().assign(caught=season)).features


def test_counts_and_durations_are_features_under_any_name():
    rng = np.random.default_rng(1)
    own = {
        "Time": rng.gamma(5, 2, 120).round(1),
        "Clutch": rng.poisson(3 + Y),
        "Litter": rng.integers(1, 8, 120),
        "tiny": rng.normal(size=120) * 1e-12,
    }

    assert set(own) <= set(read(noise().assign(**own)).features)


def test_a_table_of_words_alone_is_used():
    assert list(
        case("text-traits.csv", exclude=["Length", "Width", "Height"]).features
    ) == ["Sculpture", "Umbilicus"]


def test_an_earlier_prediction_of_the_class_is_no_trait():
    names = np.array(["alba", "nigra", "rubra"])
    auto = np.where(np.arange(120) % 7, names[Y], "alba")

    assert "auto" not in read(noise().assign(sp=names[Y], auto=auto)).features


@pytest.mark.parametrize(
    "names",
    [
        "object_id object_label object_local_centroid_col object_min_row "
        "processid_internal object_euler_number",
        "Nuclei_Location_Center_X AreaShape_Center_Y AreaShape_BoundingBoxMinimum_X "
        "ObjectNumber AreaShape_Area",
    ],
)
def test_an_instruments_positions_are_left_out(names):
    *bookkeeping, measured = names.split()
    rng = np.random.default_rng(1)
    frame = noise().assign(**{n: rng.poisson(50, 120) for n in names.split()})

    assert set(read(frame).features) & {*bookkeeping, measured} == {measured}


@pytest.mark.parametrize("name", ["q", "No: 1, or [2]", "yes"])
def test_a_doubt_that_matters_gives_both_errors_and_a_setting_that_works(name):
    words = np.array(["cove", "reef", "bank", "cape"])
    frame = noise().assign(**{name: words[(np.arange(120) + 8) // 40]})

    specimens = read(frame)

    doubt = finding(specimens, Feature.DOUBTFUL)
    assert name not in specimens.features and doubt.misleads
    assert str(say(doubt.fact)).count("%") == 2 and name in str(
        left_out(specimens.profile)
    )
    config = {}
    typed = str(say(doubt.fact)).partition("--set ")[2].partition(". Use")[0]
    put_assignments(config, shlex.split(typed))
    assert name in read(frame, **config["data"]).features


def test_the_all_clear_needs_every_column_sure_and_every_check_made():
    assert ALL_CLEAR in describe(read(noise()).profile)
    doubtful = case("trait-named-location.csv")
    assert not finding(doubtful, Feature.DOUBTFUL).misleads
    for specimens in (doubtful, read(noise(width=2)), read(noise(), guess_group=False)):
        assert ALL_CLEAR not in describe(specimens.profile)
    assert ALL_CLEAR in describe(
        case("trait-named-location.csv", exclude="Location").profile
    )


def test_restarted_numbers_can_be_taken_as_written():
    assert case("group-restarts.csv", group="img_no").profile.groups == 17
    as_written = case("group-restarts.csv", group="img_no", guess_group=False)
    assert as_written.profile.groups == 12


def test_a_count_that_repeats_with_its_specimen_stays_a_feature():
    rng, animal = np.random.default_rng(0), np.arange(360) // 3
    frame = noise().iloc[animal].assign(rays=rng.poisson(9, 120)[animal], q=animal)
    frame[["v0", "v1", "v2", "v3"]] += rng.normal(0, 0.1, (360, 4))

    specimens = read(frame.sample(frac=1, random_state=0))

    assert specimens.profile.group == "q" and "rays" in specimens.features


def sampled():
    sample = np.random.default_rng(1).integers(12, size=240)
    frame = noise(sample % 3)
    frame[["v0", "v1"]] += np.random.default_rng(2).normal(size=(12, 2))[sample]
    ids = [f"LAKE.2004-10-{10 + s}.H1+A1_{row}" for row, s in enumerate(sample)]
    return frame.assign(q=ids), [each.rpartition("_")[0] for each in ids]


@pytest.mark.parametrize("settings", [{}, {"id": "q"}])
def test_a_sample_at_the_start_of_the_ids_is_the_group(settings):
    frame, samples = sampled()

    specimens = read(frame, **settings)

    assert specimens.profile.group_guessed
    assert list(specimens.rows["group"]) == samples
    assert list(specimens.rows["id"]) == list(frame["q"])


def test_such_a_group_outlives_added_corrections(tmp_path):
    frame, samples = sampled()
    frame.to_csv(tmp_path / "t.csv", index=False)
    added = noise().iloc[:6, :4] * 1.1
    added.assign(corrected=1).to_csv(tmp_path / "more.csv", index=False)
    settings = DataSettings(path=str(tmp_path / "t.csv"), label="sp")

    rows = read_with(settings, [str(tmp_path / "more.csv")]).rows

    assert list(rows["group"]) == samples + ["more.csv"] * 6


def test_repeats_are_found_in_a_large_table():
    rng, specimen = np.random.default_rng(0), np.arange(12_000) // 3
    frame = noise(np.arange(4000) % 3, 6).iloc[specimen]
    frame.iloc[:, :6] += rng.normal(0, 0.01, (12_000, 6))
    order = rng.permutation(12_000)

    unit = read(frame.iloc[order]).rows["unit"]

    assert (unit.groupby(specimen[order]).nunique() == 1).mean() > 0.995
    assert unit.nunique() > 3980
    assert read(noise(specimen % 3, 6)).rows["unit"].is_unique


def test_a_class_that_is_hardly_measured_is_set_aside():
    frame = noise()
    frame.iloc[2:40, :4] = np.nan

    specimens = read(frame)

    assert specimens.profile.classes == {"1": 40, "2": 40}
    assert specimens.rows["id"][0] == "41" and specimens.profile.rows_read == 120


@pytest.mark.parametrize("ending", ["", "_b.jpg", " (ä)"])
def test_new_specimens_get_the_group_at_the_start_of_their_ids(tmp_path, ending):
    frame, samples = sampled()
    frame["q"] += ending
    frame.to_csv(tmp_path / "new.csv", index=False)
    profile = read(frame).profile
    expected = Expected(
        profile.features, [], "sp", profile.group, "q", profile.arrangement
    )

    new = table_like(tmp_path / "new.csv", FormatSettings(), expected)

    assert list(new.cells[profile.group]) == samples


def sized():
    rng = np.random.default_rng(2)
    size, frame = rng.normal(size=len(Y)), noise()
    frame.iloc[:, :4] += 1.5 * size[:, None]
    return frame, size, rng


def test_ordinary_traits_in_words_are_used_without_a_question():
    frame, size, rng = sized()
    traits = {
        "ikä": np.array(["nuori", "keski", "vanha"])[np.digitize(size, [-0.5, 0.5])],
        "płeć": rng.choice(["samica", "samiec"], 120),
        "Ring": rng.choice(["ja", "nein"], 120),
    }

    specimens = read(frame.assign(**traits).sort_values(["sp", "płeć"]))

    assert set(traits) <= set(specimens.features)
    assert ALL_CLEAR in describe(specimens.profile)


def test_a_few_sites_are_no_trait_if_shapes_or_classes_differ_between_them():
    frame, _, rng = sized()
    site = rng.integers(0, 3, 120)
    shaped = frame.assign(
        järvi=np.array(["a", "b", "c"])[site], v0=frame["v0"] + 2 * site
    )
    uneven = frame.assign(järvi=np.where(rng.random(120) < 0.15 + 0.35 * Y, "a", "b"))

    assert read(shaped).profile.group == "järvi"
    assert "järvi" not in read(uneven.sort_values("järvi")).features


@pytest.mark.parametrize("group", [None, "animal"])
def test_the_number_of_a_repeated_measurement_is_no_feature(group):
    frame, _, rng = sized()
    twice = frame.assign(animal=[f"a{row}" for row in range(120)]).iloc[
        np.arange(240) // 2
    ]
    twice.iloc[:, :4] += rng.normal(0, 0.1, (240, 4))
    twice = twice.assign(kerta=np.arange(240) % 2 + 1, spots=rng.integers(1, 3, 240))

    specimens = read(twice, group=group)

    assert specimens.profile.group == "animal"
    assert list(specimens.features) == ["v0", "v1", "v2", "v3", "spots"]


@pytest.mark.parametrize("codes", [[1, 2, 3], ["PF", "SL", "GC"]])
def test_the_class_in_codes_is_not_used_for_having_a_few_mistakes(codes):
    named = np.where(np.arange(120) % 45 == 7, (Y + 1) % 3, Y)

    specimens = read(noise().assign(q=np.array(codes)[named], spines=named + 11))

    assert "q" not in specimens.features and "spines" in specimens.features
    doubt = finding(specimens, Feature.DOUBTFUL)
    assert doubt.misleads and "the class under another name" in str(say(doubt.fact))


def test_a_doubtful_column_that_only_adds_noise_is_no_warning():
    coves = [f"c{n}" for n in np.random.default_rng(0).integers(0, 4, 120)]
    wrong = [np.zeros(120), np.ones(120)]  # As it is, and with the column.

    with patch("kotilo.specimens.other_readings._wrong", side_effect=wrong):
        doubt = finding(read(noise().assign(q=coves)), Feature.DOUBTFUL)

    assert "100% with" in str(say(doubt.fact)) and not doubt.misleads


@pytest.mark.parametrize("times", [2, 3, 5])
@pytest.mark.parametrize("numbered", [False, True])
def test_copied_rows_leave_measurements_measurements(times, numbered):
    copied = pd.concat([noise().round(2)] * times, ignore_index=True)
    if numbered:
        copied["no"] = np.arange(len(copied))

    assert list(read(copied).features) == ["v0", "v1", "v2", "v3"]


@pytest.mark.parametrize(
    ("name", "label", "features"),
    [
        ("site-temperature.csv", "river", "length,width,depth"),
        ("operator-and-scale.csv", "species", "height,width,aperture"),
        (
            "earlier-scores.csv",
            "User Label",
            "Size in pixels,Mean Intensity,Variance of Intensity,Radii of the object_0",
        ),
    ],
)
def test_columns_that_are_not_of_the_specimen(name, label, features):
    settings = DataSettings(path=str(CASES / name), label=label)

    profile = read_specimens(settings).profile

    assert profile.features == features.split(",")
    assert ALL_CLEAR not in describe(profile)


def test_a_zero_among_words_is_asked_about():
    given = {"path": str(CASES / "earlier-scores.csv"), "label": "User Label"}

    asked = finding(read_specimens(DataSettings(**given)), Label.VAGUE)
    profile = read_specimens(DataSettings(**given, unlabelled="0")).profile

    assert asked.misleads and asked.fact["classes"] == ("0",)
    assert (profile.specimens, len(profile.classes), len(profile.features)) == (
        153,
        3,
        4,
    )


def test_the_counter_of_a_tps_file_is_no_feature():
    path = str(CASES / "counter-id.tps")

    specimens = read_specimens(DataSettings(path=path, label="IMAGE", label_part="1"))

    assert "ID" not in specimens.features and "Centroid size" in specimens.features


def test_what_a_sample_or_a_run_of_rows_shares_is_no_trait():
    frame, _, rng = sized()
    haul = np.arange(120) // 10
    frame["q"] = rng.normal(12, 2, 12).round(3)[haul]
    light = np.array(["day", "night", "dusk"])[rng.integers(3, size=12)][haul]
    mixed = frame.assign(r=light, haul=haul).sample(frac=1, random_state=0)

    for specimens in (read(frame), read(mixed, group="haul")):
        assert list(specimens.features) == ["v0", "v1", "v2", "v3"]
        assert finding(specimens, Feature.DOUBTFUL).fact["doubt"]["columns"][0] == "q"


def test_positions_under_any_name_are_asked_about_but_sizes_are_not():
    frame, size, rng = sized()
    places = {name: rng.uniform(0, 900, 120) for name in ("centroid_row", "sarake")}
    sizes = {f"Size_{axis}": 9 + size + rng.normal(size=120) for axis in "XY"}

    features = set(read(frame.assign(**places, **sizes)).features)

    assert features >= set(sizes) and not features & set(places)


def test_an_earlier_identification_is_no_feature_however_it_is_written():
    frame, _, rng = sized()
    names = np.array(["alba", "nigra", "rubra"])
    odds = np.exp(rng.normal(size=(120, 3)) + 2 * np.eye(3)[Y])
    scores = dict(zip("abc", (odds / odds.sum(axis=1)[:, None]).T, strict=True))
    poor = names[np.where(rng.random(120) < 0.1, Y, rng.integers(3, size=120))]
    coded = np.where(np.arange(120) % 5, Y, (Y + 1) % 3) + 1

    specimens = read(frame.assign(sp=names[Y], **scores, first=poor, second=coded))

    assert list(specimens.features) == ["v0", "v1", "v2", "v3"]


def test_shares_of_a_whole_are_measurements():
    frame, _, rng = sized()
    shares = np.array([rng.dirichlet([20 + 5 * k, 9, 4]) for k in Y])

    assert {"a", "b", "c"} <= set(
        read(frame.assign(**dict(zip("abc", shares.T, strict=True)))).features
    )


def test_a_count_that_separates_the_classes_is_one_step_away():
    frame, _, rng = sized()
    frame["rays"] = 9 + 3 * Y + rng.binomial(2, 0.5, 120)

    doubt = finding(read(frame), Feature.DOUBTFUL)

    assert "--set data.include=rays" in str(say(doubt.fact))
    assert ALL_CLEAR not in describe(read(frame).profile)
    assert "rays" in read(frame, include="rays").features
    assert "ray count" in read(frame.rename(columns={"rays": "ray count"})).features


def well_told():
    """Return measurements that tell the classes apart by themselves."""
    frame, _, rng = sized()
    frame.iloc[:, :4] += 20 + 2 * Y[:, None]
    return frame, rng


@pytest.mark.parametrize("people", [["Aino", "Ben", "Cai"], ["Aino", "Ben", "Ben"]])
def test_who_measured_most_of_each_class_is_asked_about(people):
    frame, rng = well_told()
    usual = np.where(rng.random(120) < 0.87, Y, (Y + rng.integers(1, 3, 120)) % 3)
    frame["rays"] = 9 + Y + rng.binomial(2, 0.5, 120)

    specimens = read(frame.assign(mittaaja=np.array(people)[usual]))

    assert list(specimens.features) == ["v0", "v1", "v2", "v3", "rays"]
    doubt = finding(specimens, Feature.DOUBTFUL).fact["doubt"]
    assert doubt == Feature.TRAIT_OR_PERSON(columns=["mittaaja"])


def test_a_table_of_characters_keeps_them_and_says_so():
    frame, rng = well_told()
    for name in ("siipi", "jalka", "kuori"):
        usual = np.where(rng.random(120) < 0.8, Y, rng.integers(3, size=120))
        frame[name] = rng.permutation(["sileä", "karhea", "uurteinen"])[usual]

    specimens = read(frame)

    assert len(specimens.features.columns) == 7
    assert len(finding(specimens, Feature.TAKEN_FOR_TRAIT).fact["columns"]) == 3


@pytest.mark.parametrize("name", ["K2", "pixels per mm"])
def test_a_scale_that_drifts_between_the_classes_is_asked_about(name):
    frame, rng = well_told()
    frame[name] = (45 + 0.4 * Y + rng.normal(0, 0.2, 120)).round(3)
    frame["solidity"] = (0.96 + 0.01 * Y + rng.normal(0, 0.004, 120)).round(4)

    specimens = read(frame)

    assert list(specimens.features) == ["v0", "v1", "v2", "v3", "solidity"]
    doubt = finding(specimens, Feature.DOUBTFUL).fact["doubt"]
    assert doubt == Feature.TRAIT_OR_SETTING(columns=[name])


def test_what_cannot_be_told_from_a_trait_is_said_to_be_taken_for_one():
    frame, rng = well_told()
    frame["q"] = (30 + 4 * Y + rng.normal(0, 2, 120)).round(2)

    note = finding(read(frame), Feature.TAKEN_FOR_TRAIT)

    assert note.fact["columns"] == ("q",) and not note.misleads
    codes = [each.fact.code for each in read(frame, include="q").profile.findings]
    assert Feature.TAKEN_FOR_TRAIT not in codes


@pytest.mark.parametrize("is_numbered", [True, False])
def test_a_thousand_columns_are_listed_briefly(is_numbered):
    profile = read(noise()).profile
    feature = next(column for column in profile.columns if column.is_feature)
    names = [f"{400 + n} nm" if is_numbered else chr(0x4E00 + n) for n in range(1000)]
    names.insert(500 if is_numbered else 0, "Tag")
    columns = [feature.model_copy(update={"name": name}) for name in names]

    printed = describe(profile.model_copy(update={"columns": columns}))

    assert "Tag" in printed and len(printed.splitlines()) < 25
    assert ("400 nm … 1399 nm (1,000)" if is_numbered else "901 more") in printed
