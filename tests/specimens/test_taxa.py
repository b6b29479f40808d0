"""The table of taxa."""

import pandas as pd
import pytest

from kotilo.core.errors import UserError
from kotilo.present.messages import say
from kotilo.specimens.taxa import NOT_LIVING, Taxa

TABLE = """Class;Species;Genus;Family;Life stage;Living;feeding
long;longispina;Daphnia;Daphniidae;;;filter
hooded;Daphnia cucullata;daphnia;Daphniidae;;yes;filter
eggs;longispina;Daphnia;Daphniidae;egg;;
cyclops;sp.;;Cyclopidae;;;prey
shells;;Daphnia;Daphniidae;;no;
"""
CLASSES = ["Long", "hooded", "eggs", "cyclops", "shells", "new"]


@pytest.fixture
def read(tmp_path):
    def taxa(content=TABLE):
        (tmp_path / "taxa.csv").write_text(content, "utf-8")
        return Taxa.read(str(tmp_path / "taxa.csv"))

    return taxa


def test_a_class_goes_to_its_taxon_or_the_next_above(read):
    taxa = read()

    assert taxa.at(taxa.rank("GENUS"), CLASSES).tolist() == [
        *("Daphnia", "Daphnia", "Daphnia"),
        *("Cyclopidae indet.", NOT_LIVING, "new indet."),
    ]
    assert taxa.at("feeding", CLASSES[:3]).tolist() == ["filter", "filter", "eggs"]
    assert taxa.lowest(CLASSES[:4]).tolist() == [
        *("Daphnia longispina", "Daphnia cucullata", "Daphnia longispina", "Cyclopidae")
    ]


@pytest.mark.parametrize("header", ["class,class,order", "label,Class,order"])
def test_class_can_be_a_rank_too(read, header):
    taxa = read(f"{header}\na,Copepoda,Calanoida\nb,Copepoda,Cyclopoida\n")

    assert taxa.at(taxa.rank("class"), ["a", "b"]).tolist() == ["Copepoda"] * 2


def test_a_class_without_a_row_is_named_with_its_likely_misspelling(read):
    (note,) = read().notes(["long", "hoded"])

    assert "no row for 'hoded'" in str(say(note))
    assert "'hooded' meant to be 'hoded'" in str(say(note))


def test_the_genus_is_sure_where_its_species_add_up(read):
    rows = [[0.5, 0.48, 0, 0.02], [0.5, 0, 0.48, 0.02], [0.5, 0, 0, 0.5]]

    sure = read().sure(pd.DataFrame(rows, columns=CLASSES[:4]), 0.95)

    assert sure.to_numpy().tolist() == [
        ["genus", "Daphnia"],
        ["species", "Daphnia longispina"],
        ["", ""],
    ]


def test_coefficients_become_milligrams_from_millimetres(read):
    details = read("class,a,b,length unit,mass unit\nx,2e-6,2,μm,µg\n").details

    assert details.at["x", "a"] * 0.5**2 == pytest.approx(2e-6 * 500**2 / 1000)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("taxon,genus\na,A\nb,B\n", "no column 'class'"),
        ("class,genus\na,A\na,B\n", "row 3.*'a' again"),
        ("class,genus,family\na,A,F\nb,A,G\n", "row 3.*puts 'A' in 'G'"),
        ("class,AphiaID\na,12\nb,twelve\n", "row 3.*'twelve', which is no AphiaID"),
        ("class,living\na,yes\nb,maybe\n", "row 3.*Write yes or no"),
        ("class,a,b\nx,1,2\n", "does not say their units"),
        ("class,a,b\nx,-1.5,2\n", "row 2.*Convert a published ln a"),
    ],
)
def test_a_fault_gets_its_place_and_remedy(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)
