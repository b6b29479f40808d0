"""Both jobs from start to finish, by the real commands and in a real browser."""

import re
import shlex
import socket
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from served_page import served
from simulated_photos import write_photos
from viewers import require

from kotilo.cli import main

DESKTOP = {"viewport": {"width": 1366, "height": 800}}
TABLET = {"viewport": {"width": 768, "height": 1024}, "has_touch": True}
MARKUP = "<b>larva</b> & ä"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=require("chromium", "chromium")
        )


@pytest.fixture
def visit(browser):
    """Open a tab, which may raise no error and load nothing from elsewhere."""
    faults, tabs = [], []

    def visit(address, screen=DESKTOP):
        def on_request(request):
            if urlsplit(request.url).hostname != "127.0.0.1":
                faults.append(request.url)

        tabs.append(page := browser.new_page(**screen))
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda m: "Security" in m.text and faults.append(m.text))
        page.on("request", on_request)
        page.goto(address)
        page.wait_for_selector(".tile")
        assert page.evaluate("document.body.scrollWidth") <= screen["viewport"]["width"]
        return page

    yield visit
    for page in tabs:
        page.close()
    assert not faults


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def type_name(page, text):
    press(page, "n")
    page.keyboard.type(text)
    press(page, "Enter")


def named(page):
    return page.locator(".tile[data-state=named]")


def test_a_review_by_keyboard_outlasts_a_reload_and_a_kill(photos, visit, capsys):
    command = "review", "model.kotilo", "named.xlsx"
    to_do = pd.read_excel(photos / "named.xlsx", engine="calamine")["review"].sum()
    (held := photos / "~$named.xlsx").touch()  # So the kill finds names unwritten.
    with served(*command, folder=photos) as first:
        page = visit(first.address)
        expect(page.locator("h1")).to_have_text(f"{to_do} left to review")
        page.wait_for_function("() => document.querySelector('.tile img').naturalWidth")
        press(page, "Enter", "d", "u")
        type_name(page, MARKUP)
        press(page, "Shift+ArrowRight")
        type_name(page, "nym")
        expect(named(page).locator(".name").nth(1)).to_have_text(MARKUP)
        expect(page.locator("#similar .card")).to_have_count(4)
        press(page, "o", "s", "z")
        page.wait_for_function("() => document.getElementById('large').naturalWidth")
        press(page, "Escape")
        page.reload()
        expect(page.locator("#saved")).to_contain_text("4 of 48 named")
        expect(page.locator("#notices")).to_contain_text("open in a spreadsheet")

        listening = psutil.Process(first.process.pid).net_connections()
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        assert page.request.get(first.address[:-2] + "/").status == 403
        for header in ({"Host": "lab.example"}, {"Origin": "http://lab.example"}):
            assert page.request.get(first.address, headers=header).status == 403
        assert main(["review", *(str(photos / name) for name in command[1:])]) == 2
        assert "already open" in capsys.readouterr().err

        first.process.kill()
        first.process.wait()
        press(page, "d")
        expect(page.locator("#notices")).to_contain_text("Not saved: 1 name")
        expect(named(page)).to_have_count(0)
    held.unlink()

    with served(*command, folder=photos) as second:
        assert (
            pd.read_excel(photos / "named.xlsx", engine="calamine")["corrected"].count()
            == 4
        )
        page, other = visit(second.address), visit(second.address)
        press(other, "d")
        expect(named(page)).to_have_count(1)
        with page.expect_response("**/api/learn"):
            press(page, "l")
        expect(page.locator("body")).not_to_have_class("learning")
        for _ in range(10):
            press(page, "a", "Enter")
        expect(page.locator("h1")).to_have_text("Nothing is left to review")
        expect(page.locator("#detail")).to_contain_text("of 10 are right")
        page.select_option("#state", "all")
        page.select_option("#sample", "beetle")
        expect(page.locator(".tile")).to_have_count(16)
        page.click('.tile[title*="onerror"]')
        expect(page.locator("#chosen")).to_contain_text("<img src=x onerror")
        page.locator(".tile").last.click(modifiers=["Control"])
        expect(page.locator("#selected")).to_have_text("Deselect 2")
        assert "Next: kotilo count" in second.stop()

    rows = pd.read_excel(photos / "named.xlsx", engine="calamine")
    assert rows["corrected"][rows["review"]].notna().all()
    assert {MARKUP, "debris"} <= set(rows["corrected"])


def test_a_table_is_reviewed_by_touch_and_a_failed_save_can_be_retried(tables, visit):
    with served("review", "model.kotilo", "named.csv", folder=tables) as server:
        page = visit(server.address, TABLET)
        expect(page.locator("#ranges .strip")).to_have_count(2)
        page.select_option("#sample", "north")
        page.locator(".tile").nth(0).tap()
        page.locator(".tile").nth(3).tap()
        page.tap("[data-do=range]")
        process = psutil.Process(server.process.pid)
        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))  # As on a full disk.
        page.tap("footer [data-do=name]")
        page.tap("#matches >> text=Mysis")
        expect(page.locator("#notices")).to_contain_text("Not saved: 4 names.")
        expect(page.locator("#notices")).to_contain_text("Free some space")
        expect(named(page)).to_have_count(0)
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
        page.tap("text=Try again")
        expect(page.locator("#saved")).to_contain_text("4 of 162 named · all in")

    rows = pd.read_csv(tables / "named.csv").dropna(subset="corrected")
    assert (
        rows[["station", "corrected"]].to_numpy().tolist() == [["north", "Mysis"]] * 4
    )


def test_photos_are_labelled_from_nothing_for_a_run(
    tmp_path, visit, capsys, monkeypatch
):
    write_photos(tmp_path / "photos", 24, size=(160, 120))
    command = "label", "photos", "--out", "names.csv", "--cores", 1
    command += "--set", "photos.learned=false"

    def name_the_rest(page):
        """Name a group at once if it is of one class, and others one by one."""
        while page.locator(".tile[data-state=open]").count():
            chosen = page.locator(".tile[aria-selected=true], .cursor")
            ids = chosen.evaluate_all("all => all.map(tile => tile.title)")
            classes = [id.partition("/")[0] for id in ids]
            if len(set(classes)) > 1:
                press(page, "Escape")
            if page.inner_text(".cursor .name") == classes[0]:
                press(page, "Enter")
            else:
                type_name(page, classes[0])
        expect(page.locator(".closing")).to_be_visible()

    with served(*command, folder=tmp_path) as server:
        page = visit(server.address)
        expect(page.locator("#selected")).to_have_text("Deselect 3")
        name_the_rest(page)
        page.reload()
        expect(page.locator("h1")).to_have_text("This round is done")
        press(page, "Enter")
        expect(page.locator("#detail")).to_contain_text("teach the model most")
        asked = page.locator(".tile").all_inner_texts()

    with served(*command, folder=tmp_path) as server:
        page = visit(server.address)
        assert page.locator(".tile").all_inner_texts() == asked
        name_the_rest(page)
        press(page, "c")
        expect(page.locator("#detail")).to_contain_text("A random sample")
        name_the_rest(page)
        expect(page.locator(".closing")).to_contain_text("kotilo run photos --metadata")
        printed = server.stop()

    rows = pd.read_csv(tmp_path / "names.csv")
    assert rows["name"].equals(rows["id"].str.partition("/")[0])
    monkeypatch.chdir(tmp_path)
    _, _, *study = shlex.split(re.search("Next: (.*)", printed)[1])
    quick = ["--methods", "lda", "--repeats", "2", "--set", "model=false", "-c", "1"]
    assert main(["run", *study, *quick]) == 0
    assert "for being hard" in " ".join(capsys.readouterr().out.split())
    assert "for being hard" in (tmp_path / "results/report.html").read_text()


def test_a_port_in_use_is_named(tables, capsys):
    files = [str(tables / name) for name in ("model.kotilo", "named.csv")]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["review", *files, "--port", str(taken.getsockname()[1])]) == 2
    assert "Give another with --port" in capsys.readouterr().err
