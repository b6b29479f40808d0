"""The `kotilo` command's options."""

import argparse

DATA = "a table, a folder of tables or of photos, or a study's .yaml"
REPEATED = ("--add", "--set", "--select", "--sample")
"""These take one value each time that they are given."""


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kotilo",
        description="Compare classifiers on your named specimens, in a table or in "
        "photos, and name and count the rest.",
        epilog="Begin with `kotilo run photos/` or `kotilo run TABLE --label COLUMN`. "
        "`kotilo COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, epilog: str = "") -> argparse.ArgumentParser:
        # An abbreviation could swallow one of Snakemake's options.
        return commands.add_parser(
            name, help=summary, description=summary, epilog=epilog, allow_abbrev=False
        )

    run = command(
        "run",
        "compare classifiers, and leave a report and a model",
        "Other options go to Snakemake, such as --dry-run or --profile slurm.",
    )
    _study_options(run)
    _comparison_options(run)
    run.add_argument("--out", metavar="DIR", help="the results folder (results)")
    run.add_argument(
        "--keep-model",
        action="store_true",
        help="count a survey's new names, but leave the model as the last run made it",
    )
    _cores_option(run)
    run.add_argument("--verbose", action="store_true", help="show Snakemake's job log")

    check = command("check", "say how the data is read, and what is wrong with it")
    _study_options(check)

    init = command("init", "write a file of settings (a study) to edit and run")
    _study_options(init, data_needed=False)
    init.add_argument(
        "--batches",
        metavar="PATTERN",
        nargs="+",
        action="extend",
        help="make it a survey of these folders of photos or tables, such as "
        "'incoming/*' in quotes; DATA may then be left out",
    )
    _comparison_options(init)
    init.add_argument(
        "--out", metavar="FILE", default="study.yaml", help="the file (study.yaml)"
    )

    measure = command("measure", "measure the specimens in a folder of photos")
    measure.add_argument("photos", metavar="PHOTOS", help="the folder")
    _out_option(measure)
    measure.add_argument(
        "--threshold", help="background (the default), imagej, or a grey level"
    )
    measure.add_argument(
        "--learned", action="store_true", help="add the 768 learned features"
    )
    _sheets_option(measure)
    _set_option(measure, "photos.specimens=every")
    _cores_option(measure)

    predict = command("predict", "name new specimens, and mark those to review")
    predict.add_argument("model", metavar="MODEL", help="a model.kotilo")
    predict.add_argument(
        "data", metavar="DATA", help="a table, a predictions file or a folder of photos"
    )
    _model_options(predict)
    predict.add_argument(
        "--accuracy",
        help="the accuracy wanted of the rows not doubted, such as 0.99 or 99%%",
    )
    predict.add_argument(
        "--taxa",
        metavar="TABLE",
        help="each class's genus and so on, to say where those are sure",
    )
    amount = predict.add_mutually_exclusive_group()
    amount.add_argument(
        "--budget",
        metavar="N",
        help="the most specimens that you will look at, such as 200 or 20%% "
        "(a fifth or more, up to 1,000, and the other doubtful ones if they are few)",
    )
    amount.add_argument(
        "--spot-check",
        metavar="N",
        type=_whole_number,
        help="ask instead for every doubtful specimen, and for N of the others",
    )
    predict.add_argument(
        "--seed", metavar="N", type=_whole_number, help="the draw's random seed (1)"
    )
    predict.add_argument(
        "--id", metavar="COLUMN", help="the column of the specimens' ids"
    )
    predict.add_argument(
        "--label",
        metavar="COLUMN",
        help="true classes, to measure the error (the training table's label column)",
    )
    _sheets_option(predict)

    review = command("review", "check a model's names by eye, in the browser")
    review.add_argument(
        "model", metavar="MODEL", help="a model.kotilo, or alone a study's .yaml"
    )
    review.add_argument(
        "predictions",
        metavar="PREDICTIONS",
        nargs="?",
        help="the file that predict wrote",
    )
    review.add_argument(
        "--photos", metavar="DIR", help="the folder that was given to predict"
    )
    review.add_argument("--sample", metavar="COLUMN", help="a column to filter by")
    _cores_option(review)
    _page_options(review)

    merge = command("merge", "take a colleague's names into a study's record")
    merge.add_argument("study", metavar="STUDY", help="a study's .yaml")
    merge.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        help="their names.sqlite, or a file that they reviewed or labelled",
    )
    _as_option(merge, "who gave the names that a file does not sign")

    label = command("label", "name photos that have no names yet, in the browser")
    label.add_argument("photos", metavar="PHOTOS", help="the folder")
    label.add_argument(
        "--out",
        metavar="FILE",
        required=True,
        help="the .csv, .xlsx or .parquet file of your names; give it again to go on",
    )
    _set_option(label, "photos.specimens=every")
    _cores_option(label)
    _page_options(label)

    count = command("count", "give corrected counts and densities per class and sample")
    count.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        help="a model.kotilo, and then predictions files, tables or folders of photos; "
        "the files of predict and label need no model",
    )
    _model_options(count)
    count.add_argument(
        "--sample",
        metavar="COLUMN",
        action="append",
        default=[],
        help="the column of each specimen's sample; repeat it for lake and date",
    )
    count.add_argument(
        "--samples",
        metavar="TABLE",
        help="a table with a row per sample: its fraction, volume, date and so on",
    )
    count.add_argument(
        "--fraction", metavar="COLUMN", help="the share of the sample that was measured"
    )
    count.add_argument(
        "--volume", "--area", metavar="COLUMN", help="the volume or area sampled"
    )
    count.add_argument(
        "--taxa",
        metavar="TABLE",
        help="a table with a row per class: its genus and so on",
    )
    count.add_argument("--rank", help="count at this rank of --taxa, such as genus")
    count.add_argument(
        "--scale",
        metavar="LENGTH",
        help="a pixel's size, such as 10.6um, for biovolumes",
    )
    count.add_argument(
        "--wide",
        action="store_true",
        help="write a row per sample and a column per class, as R's vegan reads",
    )
    count.add_argument(
        "--accuracy", help="the accuracy wanted, if not that given to predict"
    )

    clean = command("clean", "delete the saved fits that the latest run did not use")
    clean.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        default="results",
        help="the results folder (results)",
    )
    return parser


def _study_options(parser: argparse.ArgumentParser, data_needed: bool = True) -> None:
    nargs = None if data_needed else "?"
    parser.add_argument("data", metavar="DATA", nargs=nargs, default="", help=DATA)
    parser.add_argument(
        "--label",
        metavar="COLUMN",
        help="the column of each specimen's class, such as species",
    )
    parser.add_argument(
        "--group",
        metavar="COLUMN",
        help="the column of its site, sample or animal; a group is never divided "
        "between training and test",
    )
    parser.add_argument(
        "--add",
        metavar="FILE",
        action="append",
        help="also learn from the rows that a person named in this predictions file; "
        "repeat it for each file",
    )
    _set_option(parser, "data.leave_out=[debris]")
    _format_options(parser)


def _comparison_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--methods", metavar="A,B", help="such as lda,network,forest")
    parser.add_argument(
        "--select",
        metavar="NAME",
        action="append",
        help="also select variables, by stepwise_logit, stepwise_lda or stepwise_qda",
    )
    parser.add_argument(
        "--rank-by",
        metavar="MEASURE",
        help="error (the default), balanced_error to find rare classes, macro_f1 or "
        "log_loss",
    )
    parser.add_argument(
        "--repeats",
        metavar="N",
        type=int,
        help="the number of train/test splits (100, fewer for a large table)",
    )
    parser.add_argument("--seed", metavar="N", type=int, help="the random seed (1)")
    parser.add_argument(
        "--full",
        action="store_true",
        help="add variable selection, sweeps, learning curves and more",
    )


def _model_options(parser: argparse.ArgumentParser) -> None:
    _out_option(parser)
    _cores_option(parser)
    _format_options(parser)


def _format_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data")
    group.add_argument("--sheet", help="a workbook's sheet, by name or number, or all")
    group.add_argument("--encoding", help="such as utf-8 or cp1252")
    group.add_argument("--separator", help="comma, semicolon, tab or space")
    group.add_argument("--decimal", help="point or comma")
    group.add_argument(
        "--header-row", metavar="N", type=int, help="the row of column names, from 1"
    )
    group.add_argument(
        "--metadata", metavar="FILE", help="a table to join to photos by file name"
    )


def _set_option(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help=f"any setting of a study, such as {example}",
    )


def _out_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        metavar="FILE",
        required=True,
        help="a .csv, .xlsx or .parquet to write",
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="replace that file if it exists"
    )


def _sheets_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sheets", metavar="DIR", help="draw the photos' outlines on contact sheets"
    )


def _as_option(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("--as", metavar="NAME", dest="who", help=meaning)


def _page_options(parser: argparse.ArgumentParser) -> None:
    _as_option(parser, "who is naming (the page asks)")
    parser.add_argument(
        "--port",
        metavar="N",
        type=_port,
        default=0,
        help="the page's port (any free one)",
    )
    parser.add_argument(
        "--no-browser", action="store_true", help="only print the page's address"
    )


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _cores_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cores", "-c", metavar="N", type=_cores, help="the cores to use (all)"
    )


def _whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
    return int(text)


def _cores(text: str) -> int | None:
    if text == "all":
        return None
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of cores, or all")
    return int(text)
