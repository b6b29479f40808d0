"""`kotilo merge`: taking a colleague's names into a study's record."""

import shlex
from argparse import Namespace
from pathlib import Path

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.core.text import tidy
from kotilo.names.names import Names
from kotilo.names.record import Record
from kotilo.present.messages.review import Page
from kotilo.present.terminal import page as shown
from kotilo.review.merging import merge_file
from kotilo.study.yaml_file import read_config

START_OF_DATABASE = b"SQLite format 3"


def main(options: Namespace) -> int:
    study = Path(options.study).expanduser()
    if study.suffix.lower() not in (".yaml", ".yml"):
        raise UserError(Page.NO_STUDY(path=study))
    read_config(str(study))
    record = Record.of_study(study.resolve().parent)
    command = shlex.join(["kotilo", "review", options.study])
    for path in (Path(file).expanduser() for file in options.files):
        with path.open("rb") as stream:
            is_record = stream.read(len(START_OF_DATABASE)) == START_OF_DATABASE
        if is_record:
            added, notes = record.merge(Record(path)), list[Fact]()
        else:
            added, notes = merge_file(path, record, tidy(options.who or ""))
        print(*shown.merged(path, added, notes), sep="\n")
    names, found = Names(record.entries()), []
    for key in names.conflicts():
        opinions = names.opinions(key)
        place = next((e for e in opinions if e.batch), opinions[0])
        specimen = "/".join(filter(None, (place.batch, place.specimen))) or key
        found.append((specimen, [(e.who, names.name_in(e)) for e in opinions]))
    print(*shown.conflicts(sorted(found), command), sep="\n")
    return 0
