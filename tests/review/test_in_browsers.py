"""Whole jobs by the real commands in real browsers, and slips of a real hand."""

import stat
from itertools import pairwise
from pathlib import Path

import pandas as pd
import psutil
import pytest
from browsers import BROWSERS, NARROW, WIDE, Window, started
from reviewing import cells
from selenium.webdriver import Keys
from served_page import served
from simulated_pages import (
    BROKEN,
    FALSE,
    MARKUP,
    MISSED,
    PAIR,
    TRAY,
    pixel,
    run_as_written,
    write_tray,
)
from simulated_photos import write_photos

from kotilo.cli import main

LABEL = "label", "photos", "--out", "names.csv", "--set", "photos.learned=false"
REVIEW = "review", "model.kotilo", "named.xlsx"
in_chromium = pytest.mark.parametrize("driver", ["chromium"], indirect=True)


@pytest.fixture(scope="module", params=BROWSERS)
def driver(request):
    with started(request.param) as own:
        yield own


@pytest.fixture
def visit(driver):
    """Open a window, whose scripts may raise no error."""
    windows = []

    def visit(address, screen=WIDE, who=None):
        windows.append(page := Window(driver, address, screen))
        if who:
            page.fill("#who", who)
            page.press("Begin", "#sheet")
            page.shows("header", f"Naming as {who}")
        return page

    yield visit
    assert [fault for page in windows for fault in page.close()] == []


@pytest.fixture
def screen(driver):
    """Each job is done wide in one browser, and narrow in the other."""
    return WIDE if driver.name == "firefox" else NARROW


def folder_of(id):
    return id.partition("/")[0]


def framed(page):
    return page.until(lambda: next((t for t in page.tiles() if t["framed"]), None))[
        "id"
    ]


def name_as(page, name):
    """Press the class's button, or else type the name."""
    if name in page.text("#palette"):
        page.press(name, "#palette")
    else:
        page.press("Name…", "footer")
        page.fill("#typed", name)
        page.click("#matches li", "New class")
        page.shows("#palette", name)


def name_the_screen(page, truth):
    """Tick and name the tiles of the framed one's class."""
    tiles = page.tiles("open")
    name = truth(next(tile for tile in tiles if tile["framed"])["id"])
    wanted = [tile["id"] for tile in tiles if truth(tile["id"]) == name]
    if any(tile["ticked"] for tile in tiles):
        page.press("Deselect", "footer")
    for id in wanted:
        page.tile(id, ".tick").click()
    name_as(page, name)
    page.until(
        lambda: all(t["state"] == "named" for t in page.tiles() if t["id"] in wanted)
    )


def work(page, truth, until):
    def is_over():
        return until in page.text("h1")

    while page.until(lambda: is_over() or page.tiles("open")) and not is_over():
        name_the_screen(page, truth)


def assert_laid_out(page):
    """The parts lie one under another, and a whole tile is in sight."""
    parts = [page.box(part) for part in ("header", "nav", "main", "footer")]
    assert all(above["bottom"] <= below["top"] + 1 for above, below in pairwise(parts))
    assert page.box(".cursor .picture")["bottom"] <= page.box("main")["bottom"]
    assert page.run("return document.body.scrollWidth <= innerWidth")
    cut = "(e) => e.scrollWidth > e.clientWidth || e.scrollHeight > e.clientHeight + 2"
    assert not page.run(
        f"return [...document.querySelectorAll('.caption *')].some({cut})"
    )


def test_from_no_names_to_counts_with_a_renaming_and_a_restart(tmp_path, visit, screen):
    write_photos(tmp_path / "photos", 25, size=(160, 120))

    def renamed(id):
        return folder_of(id).replace("larva", "Chironomus")

    with served(*LABEL, "--cores", 1, folder=tmp_path) as server:
        page = visit(server.address, screen, who="Aino")
        page.shows("footer", "Deselect 3")
        assert_laid_out(page)
        work(page, folder_of, until="Checking the model")
        page.press("Rename classes")
        page.fill("input[aria-label=larva]", "Chironomus")
        page.press("Rename", "#sheet")
        page.shows("#sheet", "larva is now Chironomus")
        page.press("Close", "#sheet")
        name_the_screen(page, renamed)
        waiting = [tile["id"] for tile in page.tiles("open")]
        server.process.kill()

    with served(*LABEL, "--as", "Aino", "--cores", 1, folder=tmp_path) as server:
        page = visit(server.address, screen)
        assert [tile["id"] for tile in page.tiles()][: len(waiting)] == waiting
        assert {tile["caption"].strip() for tile in page.tiles()} == {"?"}
        work(page, renamed, until="can be left to the model")
        page.shows("#end table", "Chironomus\t25\t")
        page.shows("header", "within about ±")
        command = page.text("#end pre")
        assert f"Next: {command}" in server.stop()

    rows = cells(tmp_path / "names.csv")
    assert rows["final"].equals(rows["id"].map(renamed))
    if screen == WIDE:
        quick = "--methods", "lda", "--repeats", "2", "--set", "model=false", "-c", "1"
        run_as_written(command, *quick, "--out", str(tmp_path / "results"))


def test_a_tray_is_mended_and_counted(tmp_path, visit, screen):
    write_tray(tmp_path / "photos/tray.jpg")
    settings = [f"--set=photos.{name}={value}" for name, value in TRAY.items()]

    def outlines():
        return page.run("return document.querySelectorAll('#outlines *').length")

    def use(tool, *places, leaves):
        page.press(tool, "#mender")
        for place in places:
            script = "return new DOMPoint(...arguments).matrixTransform"
            at = page.run(f"{script}(canvas.getScreenCTM()).toJSON()", *pixel(place))
            mouse = page.mouse()
            mouse.w3c_actions.pointer_action.move_to_location(at["x"], at["y"])
            mouse.click().perform()
        page.until(lambda: outlines() == leaves)

    with served(*LABEL, *settings, "--as", "Aino", folder=tmp_path) as server:
        page = visit(server.address, screen)
        page.press("Mend outlines")
        page.until(lambda: outlines() == 8)
        use("Add", MISSED, leaves=9)
        use("Remove", MISSED, leaves=8)
        page.press("Undo", "#mender")
        page.until(lambda: outlines() == 9)
        use("Remove", FALSE, leaves=8)
        use("Join", BROKEN - 6, BROKEN + 6, leaves=7)
        use("Split", PAIR, leaves=8)
        use("Split", PAIR - 8, leaves=9)
        page.press("Done", "#mender")
        page.shows("#saved", "0 of 9 named")
        work(page, lambda id: "seed", until="Nothing is left")
        page.shows("#end table", "seed\t9\t9 to 9")
        server.stop()

    assert cells(tmp_path / "names.csv")["final"].tolist() == ["seed"] * 9


def test_two_tabs_and_two_people(photos, visit, driver):
    screen = NARROW if driver.name == "firefox" else WIDE
    with served(*REVIEW, folder=photos) as server:
        aino = visit(server.address, screen, who="Aino")
        assert_laid_out(aino)
        other = visit(server.address)
        first, second, *_ = (tile["id"] for tile in aino.tiles())
        aino.tile(second).click()
        aino.press("Name…", "footer")
        name_as(other, folder_of(first))
        other.press("Learn")
        other.until(lambda: first not in [tile["id"] for tile in other.tiles()])
        aino.until(lambda: aino.tiles("named"))
        aino.click("#matches li", folder_of(second))
        aino.until(lambda: [t["id"] for t in aino.tiles("named")] == [first, second])

        ben = other
        ben.press("Naming as", "header")
        ben.fill("#who", "Ben")
        ben.keys(Keys.ENTER)
        ben.choose("#show", "Second opinion")
        ben.shows("h1", "2 left for your second opinion")
        assert {tile["caption"].strip() for tile in ben.tiles()} == {"?"}
        disputed = framed(ben)
        ben.keys("d")
        ben.until(lambda: framed(ben) != disputed)
        name_as(ben, folder_of(framed(ben)))
        ben.shows("#end", "Ben agreed blind with Aino on 1 of 2 (50%); Cohen’s kappa")
        ben.choose("#show", "Conflicts")
        ben.shows("h1", "1 conflict to settle")

        work(aino, folder_of, until="1 conflict to settle")
        aino.until(lambda: aino.tiles("conflict"))
        left, right = aino.box(".opinion"), aino.box(".opinion + .opinion")
        assert left["top"] == right["top"] and "debris\nBen" in aino.text(".opinion")
        aino.click(".opinion", "Aino")
        aino.shows("#end", "The model was right on")
        aino.shows("#end table", "beetle")
        command = aino.text("#end pre")
        server.stop()

    run_as_written(command)
    rows = pd.read_excel(photos / "named.xlsx", engine="calamine").dropna(
        subset="corrected"
    )
    assert len(rows) >= 14 and rows["corrected"].equals(rows["id"].map(folder_of))


@in_chromium
def test_slips_of_the_hand_name_nothing_that_was_not_meant(photos, visit):
    def named(count):
        page.until(lambda: not page.tiles("saving"))
        page.shows("#saved", f"{count} of 48 named")
        return page.tiles("named")

    def ticked():
        return [tile["id"] for tile in page.tiles() if tile["ticked"]]

    with served(*REVIEW, "--as", "Aino", folder=photos) as server:
        page = visit(server.address)
        page.choose("#show", "All")
        page.shows("#notices", "specimens are still to do")
        page.until(lambda: len(page.tiles()) == 48)
        larvae = [t["id"] for t in page.tiles() if t["caption"].startswith("larva")]

        page.tile(larvae[0]).click()
        page.mouse().double_click(page.find("#likeliest button", "larva")).perform()
        assert [tile["id"] for tile in named(1)] == larvae[:1]
        page.click("#similar .card")
        page.shows("#zoom-title", larvae[0])
        page.keys("1", Keys.ENTER, Keys.ESCAPE)
        assert len(named(1)) == 1

        page.run("scroller.scrollTop = 0")
        page.press("Confirm", "footer")
        page.shows("#notices", "out of sight")
        assert len(named(1)) == 1
        page.press("Confirm", "footer")
        assert [tile["id"] for tile in named(2)] == larvae[:2]

        page.tile(larvae[2]).click()
        for id in larvae[3:5]:
            page.tile(id, ".tick").click()
        assert ticked() == larvae[3:5]
        page.click("section[aria-label=larva] button", "Select all")
        assert ticked() == larvae

        page.keys(Keys.ESCAPE)
        page.tile(larvae[2]).click()
        page.keys("n", "NA", Keys.ENTER, Keys.ENTER)
        page.shows("#advice", "NA cannot be a class")
        page.fill("#typed", "larvva")
        page.shows("#advice", "Did you mean larva?")
        long = "<b>Chironomus</b> plumosus, a late fourth-instar larva & its tube"
        page.fill("#typed", long + Keys.ENTER)
        assert long in named(3)[2]["caption"]
        assert_laid_out(page)
        page.keys("n", "2", Keys.ENTER)
        page.shows("#palette", "Qbeetle")
        page.keys("2", "u", "u", "2")
        page.until(lambda: page.tiles("named")[3:] and not page.tiles("saving"))
        page.tile(f"beetle/{MARKUP}").click()
        page.shows("#chosen", MARKUP)


@in_chromium
def test_a_name_that_could_not_be_saved_is_shown_so_and_can_be_retried(tables, visit):
    command = "review", "model.kotilo", "named.csv"
    with served(*command, "--as", "Aino", folder=tables) as server:
        page = visit(server.address, NARROW)
        page.choose("#show", "Not named")
        page.choose("#class", "Mysis")
        page.until(lambda: page.text(".title") == "Mysis")
        page.press("Look")
        page.shows("#ranges", "length")
        assert page.box("main")["bottom"] <= page.box("aside")["top"]
        process, id = psutil.Process(server.process.pid), framed(page)
        assert {own.laddr.ip for own in process.net_connections()} == {"127.0.0.1"}
        assert main(["review", *(str(tables / name) for name in command[1:])]) == 2

        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))  # As on a full disk.
        page.press("Confirm", "footer")
        page.shows("#notices", "Not saved: 1 name.")
        assert page.tiles("named") == []
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
        page.press("Try again", "#notices")
        page.shows("#saved", "1 of 162 named · all in named.csv")

    assert cells(tables / "named.csv").set_index("id")["corrected"][id] == "Mysis"


def test_the_browser_is_started_on_a_private_file_and_not_on_the_secret(
    tables, visit, monkeypatch
):
    browser = tables / "browser"
    browser.write_text('#!/bin/sh\necho "Started on $1 ."\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    command = "review", "model.kotilo", "named.csv", "--as", "Aino"

    with served(*command, folder=tables, browser=True) as server:
        door = server.wait_for(r"Started on (\S+) \.")[1]

        path = Path(door.removeprefix("file://"))
        assert server.address.split("/")[-2] not in door
        assert [stat.S_IMODE(own.stat().st_mode) for own in (path, path.parent)] == [
            0o600,
            0o700,
        ]
        assert visit(door).driver.current_url == server.address
        server.stop()

    assert not path.exists()
