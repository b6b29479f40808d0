"""The `kotilo` command. It imports a subcommand's module only to run it."""

import sys
from collections.abc import Sequence
from importlib import import_module

from kotilo.cli.parser import make_parser
from kotilo.errors import UserError
from kotilo.launch.cores import limit_threads


def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser()
    options, further = parser.parse_known_args(arguments)
    if options.version:
        from importlib.metadata import version

        print(f"kotilo {version('kotilo')}")
        return 0
    if options.command is None:
        parser.print_help()
        return 2
    if further and options.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(further)}")
    options.snakemake = further
    if cores := getattr(options, "cores", None):
        limit_threads(cores)
    try:
        return int(import_module(f"kotilo.cli.{options.command}").main(options))
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    except MemoryError:
        print(
            "This computer ran out of memory. Close other programs, or use a sample "
            "of the rows, or a larger computer.",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        print("\nStopped. Give the same command to go on.", file=sys.stderr)
        return 130
