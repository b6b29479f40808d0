"""A catalogue alone puts the whole report into another language."""

import ast
import html
import re
import shlex
from functools import partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from string import Formatter, ascii_letters
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from babel.messages.catalog import Catalog
from babel.messages.frontend import CommandLineInterface
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from legibility import results_of
from pypdfium2 import PdfDocument
from simulated_photos import write_photos
from simulated_surveys import drop, look_at, season, truth_of, write_study
from viewers import compile_latex, pdf_text
from workflows import Lab
from workflows import kotilo as run_kotilo

import kotilo
from kotilo.analysis.measures import MEASURES
from kotilo.present.figures import network
from kotilo.present.language import in_language, translating
from kotilo.present.messages import say
from kotilo.present.report.items import Figure, Report
from kotilo.present.report.references import REFERENCES
from kotilo.present.report.render import render
from kotilo.present.report.results import MEASURE_WORDS
from kotilo.present.report.write import write_report
from kotilo.present.text import ntext, text
from kotilo.study.report_settings import CATALOGUE, LOCALE, ReportSettings, languages

SOURCE = Path(kotilo.__file__).parent
MARKS = {"text": 1, "N_": 1, "ntext": 2, "Nn_": 2}
"""How many of each function's first arguments are templates."""
ACCENTED = str.maketrans(
    ascii_letters, "àƀçđèƒĝĥìĵķĺɱñòþɋŕšţùʋŵẋýžÀƁÇĐÈƑĜĤÌĴĶĹṀÑÒÞɊŔŠŢÙƲŴẊÝŽ"
)
METHODS = {
    "lda": {},
    "knn": {"k": [1, 3, 5]},
    "logit": {"decay": [0.01, 0.1, 0.5]},
    "network": {},
}
NAMES = {
    *(*METHODS, "majority", "stepwise", "all", "data", "csv"),
    *("CSV", "LaTeX", "Markdown", "PDF", "PNG", "Word", "Excel", "exp"),
    *("Python", "kotilo", "snakemake", "scikit", "learn", "statsmodels", "numba"),
    *("numpy", "pandas", "settings", "yaml", "decay"),
}
"""Of the study's methods, variable sets and files, and of formats and programs."""
OF_PHOTOS = ("jpg", "facebook/dinov2-small", "learned", "combined", "qda", "hidden")
FEWER_ROUNDS = ("model.repeats=1", "model.folds=3", "subsets=false", "duel=false")
ENGLISH_WORDS = re.compile(
    r"\b(the|of|and|is|are|with|for|from|by|each|that|than|not|error|class|specimens?)\b",
    re.IGNORECASE,
)
"""Hardly an English sentence or heading lacks them all, and none is Finnish."""
FOUND_IN_DATA = (
    *("findings", "methods", "names", "photo_folders", "photos", "season"),
    *("specimens", "survey", "tables"),
)
MAKING_RESULTS = (
    *("tables", "photos", "specimens", "resample", "methods", "selection"),
    *("experiment", "analysis", "model", "names", "survey"),
)
IN_NO_REPORT = "In no report."
COMMANDS = (LOCALE / "babel.cfg").read_text().splitlines()[:2]
HOW_TO_UPDATE = "\n".join(
    ["Update the catalogue, and translate its empty and fuzzy entries:", *COMMANDS]
)


def forms(message):
    return [message.id] if isinstance(message.id, str) else list(message.id)


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    """What the command at the top of babel.cfg finds."""
    pot = tmp_path_factory.mktemp("babel") / "kotilo.pot"
    command = shlex.split(
        COMMANDS[0].partition(": ")[2].replace("kotilo.pot", str(pot))
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(SOURCE)
        CommandLineInterface().run([command[0], "--quiet", *command[1:]])
    return [message for message in read_po(BytesIO(pot.read_bytes())) if message.id]


@pytest.fixture(scope="module")
def pseudo(extracted):
    """A compiled catalogue in which every letter of every message has an accent."""

    def accented(template):
        parts = re.split(r"(\{.*?\}|%\(\w+\)s|<.*?>)", template)
        parts[::2] = [part.translate(ACCENTED) for part in parts[::2]]
        return "".join(parts)

    catalogue = Catalog(locale="fi", fuzzy=False)
    for message in extracted:
        words = tuple(map(accented, forms(message)))
        catalogue.add(message.id, words if message.pluralizable else words[0])
    write_mo(file := BytesIO(), catalogue)
    return file.getvalue()


def test_babel_extracts_every_template(extracted):
    known = {form for message in extracted for form in forms(message)}
    missed = []
    for path in (SOURCE / "present").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(call, ast.Call) and (n := MARKS.get(ast.unparse(call.func))):
                for given in call.args[:n]:
                    # A name holds a template that was marked where it was written.
                    choices = [given]
                    if isinstance(given, ast.IfExp):
                        choices = [given.body, given.orelse]
                    missed += [
                        f"{path.name}:{each.lineno}"
                        for each in choices
                        if isinstance(each, ast.JoinedStr | ast.BinOp)
                        or (isinstance(each, ast.Constant) and each.value not in known)
                    ]

    assert missed == []
    assert "This table has no rows." in known


def test_every_value_has_a_name(extracted):
    unnamed = [
        message.locations
        for message in extracted
        for form in forms(message)
        for _, field, _, _ in Formatter().parse(form)
        if field is not None and not field[:1].isalpha()
    ]

    assert not unnamed, sorted({places[0][0] for places in unnamed})


@pytest.fixture(scope="module", params=languages()[1:])
def entries(request):
    return read_po(BytesIO((LOCALE / request.param / CATALOGUE).read_bytes()))


@pytest.fixture(scope="module")
def translations(entries):
    return {
        forms(message)[0]: message
        for message in entries
        if message.id and not message.fuzzy and all(strings(message))
    }


def strings(message):
    return message.string if message.pluralizable else [message.string]


def test_a_translation_has_the_fields_of_its_original(translations):
    def fields(template):
        template = re.sub(r":bare}", "}", template.replace("bare ", ""))
        named = {part[1:] for part in Formatter().parse(template) if part[1]}
        return named | set(re.findall(r"%\(\w+\)s|</?code>", template))

    assert len(translations) > 500
    assert not [
        words
        for message in translations.values()
        for words in strings(message)
        if fields(words) != fields(forms(message)[-1])
    ]


def test_every_template_of_the_reports_is_translated(extracted, translations):
    shared_with_the_terminal = ("present/terminal/", "present/messages/")
    lacking = [
        forms(message)[0]
        for message in extracted
        if forms(message)[0] not in translations
        and any(
            file.startswith("present/")
            and not file.startswith(shared_with_the_terminal)
            for file, _ in message.locations
        )
    ]

    assert not lacking, "\n".join([*lacking, HOW_TO_UPDATE])


def test_every_fact_that_may_become_a_finding_is_translated(entries, translations):
    """A code that is not raised on the spot needs a translation, or the comment."""
    codes = {
        f"{type(code).__name__}.{code.name}": words
        for part in FOUND_IN_DATA
        for code, words in import_module(f"{say.__module__}.{part}").MESSAGES.items()
    }
    lacking = set()
    for part in MAKING_RESULTS:
        for path in (SOURCE / part).rglob("*.py"):
            nodes = [*ast.walk(ast.parse(path.read_bytes()))]
            errors = (n for n in nodes if isinstance(n, ast.Raise | ast.Compare))
            for node in set(nodes) - {n for each in errors for n in ast.walk(each)}:
                if isinstance(node, ast.Attribute) and ast.unparse(node) in codes:
                    words = codes[ast.unparse(node)]
                    lacking.add(words if isinstance(words, str) else words[0])

    assert len(lacking) > 200
    lacking -= {forms(m)[0] for m in entries if IN_NO_REPORT in m.user_comments}
    lacking -= translations.keys()
    advice = f"Above one that only the terminal shows, write: # {IN_NO_REPORT}"
    assert not lacking, "\n".join([*sorted(lacking), HOW_TO_UPDATE, advice])


def test_no_translation_has_lost_its_original(extracted, translations):
    """A finding or a note that is reworded would turn English again."""
    lost = translations.keys() - {forms(message)[0] for message in extracted}

    assert not lost, "\n".join([*sorted(lost), HOW_TO_UPDATE])


def test_numbers_follow_the_language_unless_a_mark_is_given():
    with in_language("fi"):
        mean = text("Mean {error:.1%}", error=0.125)

    assert (
        mean.plain(ReportSettings(language="fi").decimal_mark) == "Keskiarvo 12,5\xa0%"
    )
    assert ReportSettings(language="fi", decimal_mark=".").decimal_mark == "."
    assert ReportSettings(language="en").decimal_mark == "."


def test_a_language_without_a_catalogue_is_refused(tmp_path):
    table = pd.DataFrame({"species": list("ab") * 10, "x": range(20)})
    lab = Lab.of(tmp_path, table, report={"language": "suomi"})

    assert re.search("report.language: .*'fi'", lab.snakemake(status=2))


def test_every_measure_has_its_words():
    assert list(MEASURE_WORDS) == list(MEASURES)


def test_the_catalogue_chooses_the_plural(pseudo):
    with translating(pseudo):
        said = [str(ntext("{n} split", "{n} splits", n=n)) for n in (1, 2)]

    assert said == ["1 šþĺìţ", "2 šþĺìţš"]


def words_of(pdf):
    with PdfDocument(pdf) as document:
        return document[0].get_textpage().get_text_range()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_figure_is_drawn_anew_in_another_language(
    pseudo, threads, tmp_path, monkeypatch
):
    monkeypatch.setattr("kotilo.present.report.reuse._FILES_PER_PROCESS", 1)
    draw = partial(network.network, [np.ones((2, 1)), np.ones((2, 1))], ["x"], ["y"])
    report = Report("", [Figure(name, "", "", draw) for name in "ab"], [])
    english = write_report(report, ReportSettings(), tmp_path / "en").parent

    with translating(pseudo):
        write_report(report, ReportSettings(), tmp_path / "fi", threads, [english])

    assert "Hidden" in words_of(english / "figures/a.pdf")
    assert "Ĥìđđèñ" in words_of(tmp_path / "fi/figures/a.pdf")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A finished study whose own names are not words."""
    rng, kinds = np.random.default_rng(0), np.arange(120) % 3
    table = pd.DataFrame(rng.normal(kinds[:, None], 1, (120, 3)).round(3))
    table = table.add_prefix("x").assign(
        y=[f"c{k}" for k in kinds], g=[f"g{row // 15}" for row in range(120)]
    )
    lab = Lab.of(
        tmp_path_factory.mktemp("simulated"),
        table,
        data={"label": "y", "group": "g"},
        methods=METHODS,
        variables={"all": {}, "stepwise_lda": {}},
        sweeps={"k": {"method": "knn", "setting": "k", "values": [1, 3]}},
        subsets={"method": "lda", "count": 4, "repeats": 2},
        duel={"first": {"method": "lda"}, "second": {"method": "logit"}, "repeats": 4},
        **{name: {} for name in ("model", "explore", "neighbours", "learning_curve")},
        doubtful={},
        importance=True,
        discriminants=True,
    )
    lab.snakemake()
    return lab


def seen_in(folder):
    """By file, all that a reader sees of a report."""

    def untagged(markup):
        markup = re.sub(r"(?s)<(style|script|pre|code)>.*?</\1>", " ", markup)
        return html.unescape(re.sub(r"<[^>]*>", " ", markup))

    files = [*folder.glob("summary.txt"), *folder.glob("tables/**/*.md")]
    found = {str(path.relative_to(folder)): path.read_text() for path in files}
    found |= {path.name: words_of(path) for path in folder.glob("figures/**/*.pdf")}
    with ZipFile(folder / "tables/tables.docx") as word:
        found["tables.docx"] = untagged(word.read("word/document.xml").decode())
    with ZipFile(folder / "tables/tables.xlsx") as excel:
        found["tables.xlsx"] = untagged(excel.read("xl/sharedStrings.xml").decode())
    page = (folder / "report.html").read_text()
    assert '<html lang="fi">' in page
    # References keep the language in which they were published.
    page = re.sub(r"<li>[^<]* \(\d{4}\)\. [^<]*</li>", "", page)
    page = re.sub(
        "|".join(n for each in REFERENCES for n in each.surnames[:2]), "", page
    )
    return found | {"report.html": untagged(page)}


@pytest.fixture(scope="module")
def shown(pseudo, lab):
    with translating(pseudo):
        render(results_of(lab), folder := lab.folder / "pseudo", 1, [])
    found = seen_in(folder)
    assert len(found) > 50
    csv = {path.name: path.read_bytes() for path in folder.glob("tables/*.csv")}
    return found, csv, lab


def unaccented(seen, names=()):
    """Return the words that came from no catalogue, each with a file that has it."""
    allowed = NAMES | set(re.findall("[A-Za-z]+", " ".join(names)))
    return {
        word: file
        for file, content in seen.items()
        for word in re.findall(r"[^\W\d_]{3,}", re.sub(r"data\.\w+", "", content))
        if word.isascii() and word not in allowed
    }


def test_no_english_is_left_in_the_page_the_tables_or_the_figures(shown):
    assert unaccented(shown[0]) == {}


def test_nor_in_a_full_report_of_photos(pseudo, weights_file, tmp_path):
    """The slow analyses that it leaves out are in the table's report."""
    write_photos(tmp_path / "p", 8, size=(160, 120))
    fewer = [word for each in FEWER_ROUNDS for word in ("--set", each)]
    options = "--full", "--methods", "lda", "--repeats", 2, "--cores", 1
    run_kotilo(tmp_path, "run", "p", *options, *fewer)
    results = results_of(Lab(tmp_path))

    with translating(pseudo):
        render(results, tmp_path / "pseudo", 1, [])

    seen = seen_in(tmp_path / "pseudo")
    columns = [column.name for column in results.profile.columns]
    assert (tmp_path / "pseudo/figures/what_the_name_rests_on.png").exists()
    assert unaccented(seen, [*columns, *results.classes, *OF_PHOTOS]) == {}
    # Short names are for the terminal, and for the one column that explains them.
    short = {
        file for file, content in seen.items() if re.search(r"\w \(combined", content)
    }
    assert short <= {
        "summary.txt",
        "tables/errors.md",
        "report.html",
        "tables.docx",
        "tables.xlsx",
    }
    assert seen["report.html"].count("(combined)") == 1


def test_the_csv_files_are_the_same_in_every_language(shown):
    _, translated, lab = shown

    assert translated == {
        path.name: path.read_bytes() for path in lab.results.glob("tables/*.csv")
    }


def english_sentences(folder):
    return [
        f"{name}: {line.strip()}"
        for name, content in seen_in(folder).items()
        for line in content.splitlines()
        if ENGLISH_WORDS.search(re.sub(r"`.*?`|'.*?'", "", line))
    ]


def decimal_points(seen):
    versions = (
        r"(?:versiolla|Python|kotilo|snakemake|learn|models|numba|numpy|pandas) \S+"
    )
    return [
        f"{file}: {number}"
        for file, content in seen.items()
        for number in re.findall(r".{0,20}\d\.\d+", re.sub(versions, "", content))
    ]


def test_finnish_refits_nothing_and_leaves_no_english_sentence(lab):
    finnish = Lab(lab.folder, lab.config | {"report": {"language": "fi"}})

    assert finnish.jobs() == ["publish", "render"]
    assert english_sentences(lab.results) == []
    seen = seen_in(lab.results)
    assert re.search(r"\d,\d\xa0%", seen["report.html"])
    assert decimal_points(seen) == []
    with ZipFile(lab.results / "tables/tables.docx") as word:
        assert b'<w:lang w:val="fi"' in word.read("word/styles.xml")
        series = re.findall(rb"SEQ (\w+)", word.read("word/document.xml"))
    assert set(series) == {b"Taulukko", b"Kuva"}
    assert "Taulukko 1" in pdf_text(compile_latex(lab.results))


def test_a_survey_turns_finnish_without_a_fit_or_an_english_sentence(tmp_path):
    named, batches = season(["a", "b"], rows=60)
    named.to_csv(tmp_path / "data.csv", index=False)
    taxa = pd.DataFrame({"class": named["species"].unique(), "family": "F"})
    taxa.assign(living=taxa.index > 0).to_csv(tmp_path / "taxa.csv", index=False)
    study = {
        "data": {"path": "data.csv", "label": "species"},
        "survey": {"taxa": "taxa.csv"},
    }
    write_study(tmp_path, **study)
    for name, batch in batches.items():
        drop(tmp_path, name, batch)

    def run():
        run_kotilo(tmp_path, "run", "study.yaml", "--cores", "1")
        return {Path(step).parts[-2:] for step in Lab(tmp_path).plan["steps"]}

    run()
    look_at(tmp_path, "a.csv", truth_of(batches["a"]))
    english = run()
    write_study(tmp_path, **study, report={"language": "fi"})
    anew = {rule for rule, _ in run() - english}

    assert anew - {"gather"} == {"render", "survey_report"}
    assert english_sentences(tmp_path / "results/survey") == []
    seen = seen_in(tmp_path / "results/survey")
    assert decimal_points(seen) == []
    assert "Kartoituksen tulokset" in seen["report.html"]
    assert re.search(r"heimo +\| \(eloton\)", seen["tables/ranks.md"].replace("\\", ""))
    assert "| kaikki " in seen["tables/diversity.md"]
    assert ",all," in (tmp_path / "results/survey/tables/diversity.csv").read_text()
