import io
import sys
from types import SimpleNamespace

import pytest

from kotilo.launch import executor, progress
from kotilo.launch.schedulers import Answer
from kotilo.store.run_codes import ClusterJob

REASON = "Not Running: Insufficient amount of resource: ncpus (R: 8 A: 2 T: 64) [/x]"


@pytest.mark.parametrize("is_terminal", [False, True])
def test_the_time_left_and_the_whole_reason_of_a_wait_are_shown(
    tmp_path, monkeypatch, is_terminal
):
    monkeypatch.chdir(tmp_path)
    for name, value in {
        "TERM": "xterm",
        "TTY_COMPATIBLE": "1",
        "COLUMNS": "80",
    }.items():
        monkeypatch.setenv(name, value)
    job = executor.Submitted("7", tmp_path, Answer(ClusterJob.QUEUED, REASON))
    monkeypatch.setitem(executor.unfinished, "7", job)
    steps = [SimpleNamespace(path=n, log="log", seconds=1) for n in ("done", "next")]
    (tmp_path / "done").touch()
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)

    with progress.shown(steps, tmp_path, 0):
        pass

    words = ["left", "waiting", "queue", *REASON.split()]
    assert [word for word in words if word not in screen.getvalue()] == []


@pytest.mark.parametrize("slowness", [1, 3])
def test_long_steps_that_start_first_do_not_swell_the_time_left(slowness):
    """On two cores, steps of 30 and 20 s have run for 15 s, after one of 5 s."""
    spent, truly_left = 17.5 * slowness, (120 - 35) / 2 * slowness

    left = progress.seconds_left(120, 5, [30, 20], spent)

    assert left == pytest.approx(truly_left, rel=0.3)


def test_no_time_is_promised_while_a_job_is_held(tmp_path, monkeypatch, capsys):
    held = Answer(ClusterJob.HELD, "PartitionTimeLimit")
    monkeypatch.setitem(
        executor.unfinished, "7", executor.Submitted("7", tmp_path, held)
    )
    steps = [SimpleNamespace(path=n, log="log", seconds=1) for n in ("done", "next")]
    (tmp_path / "done").touch()

    with progress.shown(steps, tmp_path, 0):
        pass

    printed = capsys.readouterr().err
    assert "PartitionTimeLimit" in printed and "left" not in printed
