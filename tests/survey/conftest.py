import shutil
import subprocess
from pathlib import Path

import pytest

from kotilo.cli import count


@pytest.fixture
def without_charts(monkeypatch):
    monkeypatch.setattr(count, "_draw", lambda corrected, file: None)


@pytest.fixture(scope="session")
def spreadsheet(tmp_path_factory):
    """Return a function that has LibreOffice open a file and save it as `suffix`."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('office').as_uri()}"

    def save(file, suffix):
        options = ["--headless", "--convert-to", suffix, "--outdir", "saved"]
        line = ["soffice", profile, *options, file]
        subprocess.run(line, check=True, capture_output=True)
        return Path("saved", file).with_suffix(f".{suffix}")

    return save
