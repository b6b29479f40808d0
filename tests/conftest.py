import os

import pytest

from kotilo.data.photos.learned import weights


@pytest.fixture(scope="session")
def weights_file():
    """The pretrained network. CI must download it; elsewhere its tests may skip."""
    try:
        return weights.obtain(None)
    except weights.UnavailableError:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"{weights.REPOSITORY} is not here, and could not be downloaded")


def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of test names, on which all workers must agree.

    A gzip file, a zip archive or a workbook holds the time at which it was made.
    """
    return argname if isinstance(val, bytes) else None
