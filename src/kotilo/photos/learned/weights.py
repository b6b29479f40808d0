"""Find the publisher's weights: in a named folder, or fetched once from the hub."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from kotilo.core.errors import FULL_DISK, UserError, file_trouble
from kotilo.core.facts import Fact
from kotilo.photos.codes import Download, LearnedFeatures
from kotilo.photos.learned.network import Network, from_file

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
MEGABYTES = 88
ADDRESS = f"https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{FILE}"
CREDIT = f"Meta AI's {REPOSITORY} at {REVISION}, Apache 2.0, converted to 8 bits"
LICENCE = Path(__file__).with_name("LICENSE_WEIGHTS")
PAUSES = (1, 4)
"""Seconds before asking again for the file itself after a server's error, which is
the one passing fault that the library does not retry."""


class UnavailableError(UserError):
    """The weights are not on this computer, and could not be fetched."""


def find(folder: str | None) -> Path | None:
    """Return the checked file in the user's folder, or any in the hub's cache."""
    if folder:
        return _named(Path(folder).expanduser())
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, FILE, revision=REVISION)
    return Path(cached) if isinstance(cached, str) and _is_whole(Path(cached)) else None


def obtain(folder: str | None) -> Path:
    """Return the checked file, downloading it unless it is found."""
    return find(folder) or _download()


def read_network(file: str | Path | None) -> Network | None:
    """Return the network in a file that planning found, perhaps on another computer."""
    if file is None:
        return None
    if not (Path(file).is_file() and _is_whole(Path(file))):
        raise UserError(LearnedFeatures.NO_WEIGHTS_IN_JOB(path=file, file=FILE))
    return from_file(Path(file))


def _named(place: Path) -> Path:
    file = place if place.is_file() else place / FILE
    if not file.is_file():
        raise UserError(LearnedFeatures.NO_WEIGHTS(path=file, address=ADDRESS))
    if not _is_whole(file):
        raise UserError(
            LearnedFeatures.OTHER_WEIGHTS(
                path=file, network=REPOSITORY, address=ADDRESS
            )
        )
    return file


def _download() -> Path:
    why: Fact
    try:
        with _quietly():
            file = Path(_fetched())
        if _is_whole(file):
            return file
        why = Download.DAMAGED()
    except Exception as error:  # The client, its transports and the disk raise many.
        why = _cause(error)
    raise UnavailableError(
        LearnedFeatures.NOT_DOWNLOADED(
            network=REPOSITORY, why=why, address=ADDRESS, megabytes=MEGABYTES
        )
    )


@contextmanager
def _quietly() -> Iterator[None]:
    """The library warns of every retry. A user's own HF_HUB_VERBOSITY still holds."""
    from huggingface_hub import logging

    before = logging.get_verbosity()
    logging.set_verbosity(logging.ERROR if before == logging.WARNING else before)
    try:
        yield
    finally:
        logging.set_verbosity(before)


def _fetched() -> str:
    """The weights are public, so no token is sent: a stale one would be refused."""
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError

    try:
        # Asked once first: offline, a download would retry for minutes.
        address = hub.hf_hub_url(REPOSITORY, FILE, revision=REVISION)
        hub.get_hf_file_metadata(address, token=False)
    except Exception as error:
        if _never_connected(error):
            raise
    # A file that is already there has failed its checksum.
    cached = hub.try_to_load_from_cache(REPOSITORY, FILE, revision=REVISION)
    if isinstance(cached, str):
        Path(cached).resolve().unlink()
    fetch = partial(
        hub.hf_hub_download, REPOSITORY, FILE, revision=REVISION, token=False
    )
    for pause in PAUSES:
        try:
            return fetch()
        except HfHubHTTPError as error:
            if error.response.status_code < 500:
                raise
        time.sleep(pause)
    return fetch()


def _cause(error: BaseException) -> Fact:
    import ssl
    from urllib.request import getproxies, proxy_bypass

    from huggingface_hub import constants
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

    server = urlsplit(constants.ENDPOINT).hostname or ""
    for each in (chain := list(_chain(error))):
        if isinstance(each, OfflineModeIsEnabled):
            return Download.TURNED_OFF()
        if isinstance(each, HfHubHTTPError):
            status = each.response.status_code
            code = Download.BUSY if status == 429 or status >= 500 else Download.REFUSED
            return code(server=server, status=status)
        if isinstance(each, OSError) and (each.filename or each.errno in FULL_DISK):
            return Download.NO_CACHE(path=constants.HF_HUB_CACHE, cause=each.strerror)
    cause = str(chain[-1]).partition("\n")[0].rstrip(".") or type(chain[-1]).__name__
    if any(isinstance(each, ssl.SSLError) for each in chain):
        return Download.NOT_SECURE(server=server, cause=cause)
    if getproxies().keys() & {"all", "http", "https"} and not proxy_bypass(server):
        return Download.PROXY(cause=cause)
    code = Download.NO_CONNECTION if _never_connected(error) else Download.FAILED
    return code(server=server, cause=cause)


def _never_connected(error: BaseException) -> bool:
    # By name, as the hub's versions have different clients.
    return type(error).__name__ in ("ConnectError", "ConnectTimeout")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _is_whole(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == SHA256
    except OSError as error:
        raise UserError(file_trouble(error)) from None
