import subprocess
from contextlib import closing

import pytest

from kotilo.launch.workers import Workers


def test_a_worker_is_kept_until_a_script_fails_or_it_is_killed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "json.py").write_text("raise SystemExit('a library was hidden')")
    note = "import os, sys; print(os.getpid(), file=open('ids', 'a')); print('noise');"
    endings = {"fine": "", "fails": "sys.exit(2)", "killed": "os.kill(os.getpid(), 9)"}
    for name, ending in endings.items():
        (tmp_path / name).write_text(note + ending)

    with closing(Workers()) as workers:
        workers.run("fine")
        workers.run("fine")
        with pytest.raises(subprocess.CalledProcessError, match="exit status 2"):
            workers.run("fails")
        with pytest.raises(subprocess.CalledProcessError, match="SIGKILL"):
            workers.run("killed")
        workers.run("fine")

    ids = (tmp_path / "ids").read_text().split()
    assert [ids.index(each) for each in ids] == [0, 0, 0, 3, 4]
