"""What `kotilo run` and `snakemake` print before, during and after a run."""

import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kotilo.core.facts import Fact
from kotilo.core.folders import path_from
from kotilo.photos.folder_codes import Annotations, Views
from kotilo.photos.kind import holds_photos
from kotilo.plan.steps import Plan, Step, SurveySteps
from kotilo.plan.tasks.fitting import FitTask
from kotilo.present.messages import say
from kotilo.present.profile import variables_in_words
from kotilo.present.text import Text, Words, joined, ntext, text
from kotilo.specimens.codes import ANNOUNCED
from kotilo.specimens.specimens import Profile
from kotilo.study.settings import Study
from kotilo.survey.season_codes import SUMMARY, Batches, Summary

LONG_SECONDS = 600


class Wants(NamedTuple):
    """What one step of a cluster's job asks for."""

    rule: str
    cores: int
    memory_mb: int
    minutes: int


def tell(news: Fact | Words | None) -> None:
    if news:
        with suppress(OSError):  # The terminal may be gone.
            words = say(news) if isinstance(news, Fact) else news
            print(words, file=sys.stderr, flush=True)


def opening(study: Study, profile: Profile | None, plan: Plan) -> Text:
    """Return what the data is, and what was guessed in reading and planning it."""
    lines = [say(plan.notice)] if plan.notice else []
    lines = [_named_specimens(study, profile, plan)] if profile else lines
    if plan.survey:
        n = len(plan.survey.batches)
        lines.append(
            ntext("The survey has {n} batch.", "The survey has {n} batches.", n=n)
        )
    return joined(lines, "\n")


def _named_specimens(study: Study, profile: Profile, plan: Plan) -> Text:
    n = profile.specimens
    if not study.data.path or (plan.survey and plan.survey.until):
        what = ntext("{n:,} named specimen", "{n:,} named specimens", n=n)
    elif not holds_photos(study.data.path):
        what = ntext(
            "{n:,} specimen with {variables}",
            "{n:,} specimens with {variables}",
            n=n,
            variables=variables_in_words(profile),
        )
    elif any(f.fact.code in (Views.JOINED, Annotations.USED) for f in profile.findings):
        what = ntext("{n:,} specimen", "{n:,} specimens", n=n)
    elif study.corrections:
        what = text("{n:,} photographed or reviewed specimens", n=n)
    else:
        what = ntext("{n:,} photo", "{n:,} photos", n=n)
    first = ntext(
        "{source}: {what}, in {n} class.",
        "{source}: {what}, in {n} classes.",
        n=len(profile.classes),
        source=profile.source,
        what=what,
    )
    guesses = [say(f.fact) for f in profile.findings if f.fact.code in ANNOUNCED]
    notice = say(plan.notice) if plan.notice else ""
    return joined([joined([first, notice]), *guesses], "\n")


def long_run(pending: list[Step], cores: int) -> Text:
    """Say how long the steps will take and what would shorten that, if it is long."""
    work = sum(step.seconds for step in pending)
    seconds = max([work / cores, *(step.seconds for step in pending)])
    if seconds <= LONG_SECONDS:
        return Text()
    shares: dict[Text, float] = {}
    for step in pending:
        way = _remedy(step)
        shares[way] = shares.get(way, 0) + step.seconds / work
    ways = [
        text("{way} ({share:.0%} of the work)", way=way, share=share)
        for way, share in sorted(shares.items(), key=lambda pair: -pair[1])[:3]
        if way and share > 0.1
    ]
    ways.append(text("use fewer splits, with --repeats"))
    return ntext(
        "This will take roughly {time} on {n} core. To shorten it: {ways:semicolons}. "
        "Ctrl-C keeps the finished steps.",
        "This will take roughly {time} on {n} cores. To shorten it: {ways:semicolons}. "
        "Ctrl-C keeps the finished steps.",
        n=cores,
        time=_duration(seconds),
        ways=ways,
    )


def _remedy(step: Step) -> Text:
    match step.rule:
        case "fit":
            method = step.read(FitTask).learner.method
            return text("leave {method} out of --methods", method=method)
        case "assess" | "model" | "importance":
            return text(
                "name a quick method for the model, with --set model.method=lda"
            )
        case "sweep" | "subsets" | "learning_curve" | "select_variables":
            return text("run fewer selections and further analyses")
        case "measure_part":
            return text("use fewer or smaller photos")
    return Text()


def _duration(seconds: float) -> Text:
    if seconds >= 5400:
        return text("{hours:.1f} h", hours=seconds / 3600)
    if seconds >= 90:
        return text("{minutes:.0f} min", minutes=seconds / 60)
    return text("{seconds} s", seconds=max(round(seconds / 5) * 5, 5))


def steps_done(done: int, n: int) -> Text:
    return ntext("{done} of {n} step", "{done} of {n} steps", n=n, done=done)


def time_left(seconds: float) -> Text:
    return text("about {time} left", time=_duration(seconds))


def idle() -> Text:
    return text("waiting for the next job to start")


def cluster_waits(states: Iterable[Fact]) -> Text:
    counted = (
        ntext("{n:,} job {state}", "{n:,} jobs {state}", n=n, state=say(state))
        for state, n in Counter(states).most_common(3)
    )
    return joined(counted, "; ")


def cluster_jobs(bundles: list[list[Wants]], light: list[str]) -> Text:
    """List what a run would submit, with a line for the jobs of the same rules."""
    alike: dict[tuple[str, ...], list[list[Wants]]] = {}
    for steps in bundles:
        alike.setdefault(tuple(sorted({s.rule for s in steps})), []).append(steps)
    n = len(bundles)
    lines = [
        ntext("{n:,} job would be submitted.", "{n:,} jobs would be submitted.", n=n)
    ]
    for jobs in alike.values():
        steps = [step for job in jobs for step in job]
        lines.append(
            "  "
            + ntext(
                "{n:,} job for {steps}: {cores}, {memory:,} MB, {minutes:,} min",
                "{n:,} jobs for {steps}: each at most {cores}, {memory:,} MB, "
                "{minutes:,} min",
                n=len(jobs),
                steps=_by_rule(step.rule for step in steps),
                cores=ntext("{n} core", "{n} cores", n=max(s.cores for s in steps)),
                memory=max(step.memory_mb for step in steps),
                minutes=max(sum(step.minutes for step in job) for job in jobs),
            )
        )
    if light:
        lines.append(text("On this computer: {steps}.", steps=_by_rule(light)))
    lines.append(text("Nothing was run. --verbose lists every step."))
    return joined(lines, "\n")


def _by_rule(rules: Iterable[str]) -> list[str]:
    return [f"{rule} × {n:,}" if n > 1 else rule for rule, n in Counter(rules).items()]


def answer(
    plan: Plan, out: Path, shown: Path, is_published: bool, advises: bool = True
) -> Text:
    """Return the ranking, the answer, where the rest is, and what to do next."""
    if not is_published:
        return text(
            "Only a part of the study was run, so {out} has no new report.", out=shown
        )
    lines: list[Words] = []
    if not plan.survey or plan.survey.report:
        lines.append("\n" + (out / "summary.txt").read_text("utf-8"))
        lines.append(text("Report: {path}", path=shown / "report.html"))
    if (out / "model.kotilo").exists():
        lines.append(text("Model:  {path}", path=shown / "model.kotilo"))
    if plan.survey:
        lines += _season(plan.survey, out, shown, advises)
    return joined(lines, "\n")


def _season(
    survey: SurveySteps, out: Path, shown: Path, advises: bool
) -> Iterator[Words]:
    """Say what was counted, what is left to look at, and the command for that."""
    from kotilo.present.terminal.predict import notices

    summary = Summary.model_validate_json((out / SUMMARY).read_bytes())
    if summary.facts:
        yield text("Counts: {path}", path=shown / "survey" / "counts.csv")
        yield text("Survey: {path}", path=shown / "survey" / "report.html") + "\n"
    yield from notices([*summary.facts, *survey.notes])
    if survey.for_archives:
        yield from notices(summary.missing)
    if not advises:
        return
    study = shlex.quote(path_from(".", survey.file)) if survey.file else "STUDY"
    if survey.batches and not survey.model:
        yield say(Batches.NOTHING_NAMED(n=len(survey.batches), study=study))
    elif summary.is_open:
        yield text("To look at specimens: kotilo review {study}", study=study)
