"""The `kotilo` command. It imports a subcommand's module only to run it."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from kotilo.cli.parser import REPEATED, make_parser
from kotilo.core import garbage
from kotilo.core.errors import UserError, file_trouble
from kotilo.core.facts import Fact
from kotilo.launch.console import escape_unprintable
from kotilo.launch.cores import limit_threads
from kotilo.launch.stopping import Stopped, signals_interrupt
from kotilo.store.run_codes import Launching, Running


def main(arguments: Sequence[str] | None = None) -> int:
    garbage.collect_seldom()
    escape_unprintable()
    parser = make_parser()
    options, further = parser.parse_known_args(arguments)
    if options.version:
        from importlib.metadata import version

        print(f"kotilo {version('kotilo')}")
        return 0
    if options.command is None:
        parser.print_help()
        return 2
    if option := _given_several(
        sys.argv[1:] if arguments is None else arguments, further
    ):
        print(_said(Launching.REPEAT(word=further[0], option=option)), file=sys.stderr)
        return 2
    if further and options.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(further)}")
    options.snakemake = further
    # A run's work is done in its jobs, and planning gains nothing from threads.
    if cores := 1 if options.command == "run" else getattr(options, "cores", None):
        limit_threads(cores)
    try:
        with signals_interrupt():
            status = import_module(f"kotilo.cli.{options.command}").main(options)
        sys.stdout.flush()  # Any failure to print shows here, rather than at exit.
        return int(status)
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    except OSError as error:
        # As under `kotilo check | head`, whose reader has seen enough.
        if not isinstance(error, BrokenPipeError):
            print(_said(file_trouble(error)), file=sys.stderr)
        _drop_unprintable()
        return 1
    except MemoryError:
        print(_said(Running.OUT_OF_MEMORY()), file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        is_run = options.command == "run"
        stopped = Running.STOPPED() if is_run else Running.COMMAND_STOPPED()
        with suppress(OSError):  # The terminal may be gone.
            print(_said(stopped), file=sys.stderr)
        return stop.status if isinstance(stop, Stopped) else 130


def _given_several(words: Sequence[str], left_over: list[str]) -> str | None:
    """Return the option that a word was left over from, if that can be repeated."""
    if not left_over or left_over[0].startswith("-") or left_over[0] not in words:
        return None
    before = words[: words.index(left_over[0])]
    option = next((word for word in reversed(before) if word.startswith("-")), "")
    return option if option in REPEATED else None


def _drop_unprintable() -> None:
    """Python would try again at exit, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _said(fact: Fact) -> str:
    from kotilo.present.messages import say  # --help need not wait for it.

    return str(say(fact))
