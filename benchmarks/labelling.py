"""How many photos a person has to name in `kotilo label`.

    uv run python benchmarks/labelling.py PHOTOS [PHOTOS ...]

Each folder has a folder per class. A simulated person answers from those folders'
names, which kotilo itself does not use. Every photo that is asked counts as named.
"""

import argparse
import tempfile
from pathlib import Path

from served_page import name_rounds, served

WANTED = 0.95

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--work", type=Path, help="keep names and measurements here")
    parser.add_argument("--set", default="photos.learned=true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for folder in options.photos:
            out = (options.work or Path(scratch)) / f"{folder.name}.csv"
            out.unlink(missing_ok=True)
            out.with_name(f".{out.name}.kotilo").joinpath("round.json").unlink(True)
            command = "label", folder, "--out", out, "--set", options.set, "--cores", 1
            with served(*command) as page:
                rounds = list(name_rounds(page.ask, lambda id: id.partition("/")[0]))
                page.stop()
            first = next(named for named, right, _ in rounds if right >= WANTED)
            named, right, standing = rounds[-1]
            print(
                f"{folder.name}: the rest is {WANTED:.0%} right with {first:.1%} "
                f"named. The page stops at {named:.1%}, when it is {right:.1%} right: "
                f"{standing['headline']}. {standing['detail']}",
                flush=True,
            )
