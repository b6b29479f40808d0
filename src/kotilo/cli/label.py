"""`kotilo label`: naming photos from nothing, in the browser."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from kotilo.cli import page
from kotilo.cli.options import photo_settings_from
from kotilo.core.facts import Fact
from kotilo.launch.cores import usable_cores
from kotilo.photos.learned import weights
from kotilo.photos.learned.network import Network, from_file
from kotilo.photos.listing import list_photos
from kotilo.photos.settings import PhotoSettings
from kotilo.present.messages.review import Page
from kotilo.present.terminal import page as shown
from kotilo.review import server
from kotilo.review.batch import check_size
from kotilo.review.label_file import Folder, LabelFile
from kotilo.tables.write import check_suffix


def main(options: Namespace) -> int:
    photos, path = Path(options.photos).expanduser(), Path(options.out).expanduser()
    check_suffix(path)
    settings = photo_settings_from(options)
    check_size(size := len(list_photos(photos)), str(photos))
    with page.workspace(path) as own, server.listening(options.port) as listener:
        cores = options.cores or usable_cores()
        folder = Folder(photos, settings, None, cores, own / "memory")
        folder.check_file(path)
        print(shown.measuring(size), flush=True)
        network, notes = _network(settings)
        for_run = [word for assignment in options.set for word in ("--set", assignment)]
        file = LabelFile(replace(folder, network=network), path, for_run)
        file.notes += notes
        return page.serve(file, listener, options)


def _network(settings: PhotoSettings) -> tuple[Network | None, list[Fact]]:
    if not settings.learned:
        return None, []
    try:
        return from_file(weights.obtain(settings.weights)), []
    except weights.UnavailableError as error:
        return None, [Page.WITHOUT_LEARNED(why=error)]
