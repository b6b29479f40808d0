import subprocess
import sys

import pytest

FILES = {
    "own/__init__.py": "",
    "own/a.py": "from typing import TYPE_CHECKING\nimport numpy\n"
    "if TYPE_CHECKING:\n    import own.typed\ndef f():\n    from . import b",
    "own/b.py": "from .deep.c import X",
    "own/deep/__init__.py": "",
    "own/deep/c.py": "X = 1",
    "own/typed.py": "",
    "own/other.py": "",
    "own/templates/thesis/a.tex": "",
}
NEVER_RUN = ("own/typed.py", "own/other.py", "own/templates/thesis/a.tex")
CODE = "from kotilo.code_digest import code_digest as d; print(d('own.a'))"


@pytest.mark.parametrize("name", FILES)
def test_a_digest_covers_all_code_that_can_run_and_no_other(tmp_path, name):
    for file, text in FILES.items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(text)
    before = subprocess.check_output([sys.executable, "-c", CODE], cwd=tmp_path)

    (tmp_path / name).write_text(FILES[name] + "\nEDITED = True")

    after = subprocess.check_output([sys.executable, "-c", CODE], cwd=tmp_path)
    assert (after == before) == (name in NEVER_RUN)
