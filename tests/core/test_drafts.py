import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kotilo.core import drafts

WRITER = """
import pathlib, sys
from kotilo.core.drafts import drafted
with drafted(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("theirs")
    print(flush=True)
    input()
"""


def writer(path):
    """Return a process that is halfway through writing the file."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-c", WRITER, path], **pipes)
    process.stdout.readline()
    return process


def test_a_write_removes_the_drafts_of_killed_processes_and_no_others(tmp_path):
    with writer(tmp_path / "live") as live, writer(tmp_path / "killed") as killed:
        killed.kill()
        killed.wait()
        (elsewhere := tmp_path / f".draft-00000000-{killed.pid}-abcdef").mkdir()
        assert len(list(tmp_path.glob(".draft-*"))) == 3

        drafts.write_whole(tmp_path / "ours", "ours")
        live.communicate(b"\n")

    assert {p.name for p in tmp_path.iterdir()} == {"live", "ours", elsewhere.name}


def test_a_draft_whose_folder_was_removed_does_not_pass_for_written(tmp_path):
    with pytest.raises(FileNotFoundError), drafts.drafted(tmp_path / "a") as draft:
        shutil.rmtree(draft.parent)


@pytest.mark.parametrize(("refusals", "kept"), [(2, "new"), (99, "old")])
def test_a_file_that_is_held_open_is_waited_for(tmp_path, monkeypatch, refusals, kept):
    (file := tmp_path / "a").write_text("old")
    left = iter(range(refusals))

    def replace(draft, final):
        if next(left, None) is not None:
            raise PermissionError
        os.replace(draft, final)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(drafts, "PAUSES", [0] * 3)
    if kept == "old":
        with pytest.raises(PermissionError):
            drafts.write_whole(file, "new")
    else:
        drafts.write_whole(file, "new")

    assert file.read_text() == kept and list(tmp_path.iterdir()) == [file]
