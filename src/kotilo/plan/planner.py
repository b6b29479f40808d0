"""Settings in, keyed steps out. The workflow's rules only look things up here."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.core.keys import digest
from kotilo.photos.kind import holds_photos
from kotilo.plan import final_model, learned
from kotilo.plan.analyses import AnalysisPlanner, with_every_analysis
from kotilo.plan.codes import Doing, PlanNotice
from kotilo.plan.contents import Contents
from kotilo.plan.costs import Costs
from kotilo.plan.fits import FitPlanner
from kotilo.plan.preview import Preview, data_of, preview
from kotilo.plan.previews import Previews
from kotilo.plan.recipes import Resolver
from kotilo.plan.steps import Plan, Steps, SurveySteps, keys
from kotilo.plan.tasks.reporting import RenderTask
from kotilo.plan.tasks.summarizing import AggregateTask
from kotilo.specimens.specimens import Profile
from kotilo.store import cache
from kotilo.store.results_folder import ResultsFolder
from kotilo.study import effort
from kotilo.study.settings import Study
from kotilo.survey.season_codes import Batches

PLACES: dict[str, Any] = {
    "out": True,
    "corrections": True,
    "data": {"path", "metadata"},
    "photos": {"weights"},
}
"""The settings that say only where files are."""


def make_plan(
    study: Study,
    out: Path,
    full: bool = False,
    may_download: bool = False,
    keep_model: bool = False,
) -> tuple[Plan, Profile | None]:
    """Check the study against its data and return its steps, and the named specimens'
    profile, which a survey lacks until enough of them are named.

    Nothing is written, but for the network's weights if it `may_download` them.
    """
    steps, previews = Steps(Costs(0, 0, 0).memory_mb), Previews(out)
    if study.survey:
        plan = _survey(study, steps, previews, full, may_download, keep_model)
        return plan, plan.survey.profile if plan.survey else None
    seen = preview(
        study, data_of(study, steps, previews, may_download), steps, previews
    )
    plan, _ = _comparison(study, seen, steps, full)
    return plan.model_copy(update={"previews": previews.used}), seen.profile


def _survey(
    study: Study,
    steps: Steps,
    previews: Previews,
    full: bool,
    may_download: bool,
    keep_model: bool,
) -> Plan:
    from kotilo.plan.survey import SurveyPlanner  # It needs pandas, which is slow.

    assert study.survey
    planner = SurveyPlanner(study, steps, previews, may_download)
    first, entries = planner.first, planner.recorded.entries
    reading = study.model_dump(include={"data", "photos"}, exclude=PLACES)
    own = SurveySteps(
        file=str(study.survey.file or ""),
        first="".join(step.path for step in first.measure),
        until=len(entries),
        data=digest(
            [reading, [*first.fingerprints.values()], first.weights.file is None]
        ),
        settings=settings_digest(study, full),
        taxa=digest(planner.of_taxa),
    )
    last = Plan.read(ResultsFolder(previews.out).published_plan)
    kept = last.survey
    # With `retrain: false`, a survey that has had no model still gets its first.
    if not (kept and (keep_model or (kept.model and not study.survey.retrain))):
        kept = None
    elif any(entry.kind in ("name", "rename") for entry in entries[kept.until :]):
        planner.notes += [Batches.MODEL_KEPT()] if kept.model else []
    plan = Plan(notice=first.weights.notice)
    if kept and _still_stands(last, own, keep_model, previews.out):
        for step in last.leading_to(kept.report):
            steps.by_path.setdefault(step.path, step)
        plan = last
        own = kept.model_copy(update={"file": own.file, "first": own.first})
    else:
        until = min(kept.until, own.until) if kept else own.until
        own = own.model_copy(update={"until": until})
        if data := planner.data(until):
            seen = preview(study, data, steps, previews)
            plan, made = _comparison(
                study, seen, steps, full, planner.ranks_of(seen.profile.classes)
            )
            if not made["model"]:
                raise UserError(Batches.NEEDS_MODEL())
            own = own.model_copy(update=made | {"profile": seen.profile})
    report, model = map(steps.by_path.get, (own.report, own.model))
    batches = planner.season(report, model, own.until)
    is_meant = bool({"taxa", "archive"} & study.survey.model_fields_set)
    found = {"batches": batches, "notes": planner.notes, "for_archives": is_meant}
    own = own.model_copy(update=found)
    return Plan(
        steps=steps.by_path,
        predictions=plan.predictions,
        fingerprints=first.fingerprints,
        previews=previews.used,
        notice=plan.notice,
        survey=own,
    )


def settings_digest(study: Study, full: bool = False) -> str:
    return digest([study.model_dump(exclude=PLACES | {"survey": True}), full])


def _still_stands(last: Plan, now: SurveySteps, is_told: bool, out: Path) -> bool:
    """Whether the last run's comparison and model can be taken just as they are."""
    assert last.survey
    return (
        last.survey.data == now.data
        and (
            is_told
            or (last.survey.settings, last.survey.taxa) == (now.settings, now.taxa)
        )
        and all(
            cache.is_whole(out / s.path) for s in last.leading_to(last.survey.report)
        )
    )


def _comparison(
    study: Study,
    seen: Preview,
    steps: Steps,
    full: bool,
    ranks: dict[str, list[str]] | None = None,
) -> tuple[Plan, dict[str, str]]:
    """Return the plan of the comparison, and the paths of those steps that end it."""
    data, profile, rows = seen.data, seen.profile, seen.profile.specimens
    study = learned.with_possible_sets(study, profile.learned, data.weights.obstacle)
    notice = _together(*effort.notices(study, rows, full), learned.notice(study))
    study = with_every_analysis(study, profile) if full else study
    study = effort.with_methods_for(study, rows)
    amount = effort.effort_for(study, rows, len(profile.features))
    costs = Costs(rows, len(profile.features), len(profile.classes))
    steps.resize(costs.of("combined" if profile.learned else "measured").memory_mb)
    names = Resolver(study, profile, amount.tuning_folds)
    experiments = names.experiments()

    fits = FitPlanner(study, steps, costs, seen.specimens, amount)
    splits = effort.comparison_splits(study, profile.groups or rows, amount)
    ranking = fits.comparison(experiments, splits, Doing.SCORING())
    ungrouped = []
    if profile.group_guessed:
        random = replace(fits, grouped=False)
        splits = effort.comparison_splits(study, rows, amount)
        ungrouped = [random.comparison(experiments, splits, Doing.SCORING_UNGROUPED())]
    candidates = final_model.candidates(study, experiments)
    best = final_model.BestMethodPlanner(fits, ranking, candidates)
    fits = fits.on_random_splits()
    analyses = AnalysisPlanner(
        study, fits, best, names, experiments, data, bool(profile.group)
    ).wanted()

    contents = Contents(
        settings=_as_run(study, amount),
        experiments=experiments,
        sha256=data.fingerprints.get(study.data.path, ""),
        notice=notice,
        ranks=ranks or {},
        without_learned=data.weights.lacking,
        ranking=ranking.key,
        ungrouped=keys(ungrouped),
        analyses={name: keys(found) for name, found in analyses.items()},
    )
    model = best.model(seen)
    needs = [*data.measure, seen.read, ranking, *ungrouped, *model]
    report = steps.add(
        RenderTask(contents=contents, data=study.data.path, fonts=_fonts(profile)),
        Doing.REPORTING(),
        needs + [step for found in analyses.values() for step in found],
        2 + len(experiments) / 8 + len(analyses) / 3 + costs.cells / 2,
    )
    paths = {step.key: path for path, step in steps.by_path.items()}
    blocks = ranking.read(AggregateTask).fits
    plan = Plan(
        steps=steps.by_path,
        predictions={name: [paths[key] for key in own] for name, own in blocks.items()},
        fingerprints=data.fingerprints,
        notice=_together(data.weights.notice, notice),
    )
    made = {"read": seen.read.path, "ranking": ranking.path, "report": report.path}
    return plan, made | {"model": "".join(step.path for step in model)}


def _together(*notices: Fact | None) -> Fact | None:
    given = list(filter(None, notices))
    return PlanNotice.SEVERAL(notices=given) if given else None


def _as_run(study: Study, amount: effort.Effort) -> dict[str, Any]:
    """Return settings that give the same results anywhere: no folders, no blocks."""
    settings = study.model_dump(
        mode="json",
        exclude={
            "out": True,
            "splits": {"block"},
            "photos": {"weights"},
            "survey": {"retrain", "budget"},
        },
        exclude_none=True,
    )
    for key in ("path", "metadata"):
        if key in settings["data"]:
            settings["data"][key] = Path(settings["data"][key]).name
    settings["corrections"] = [Path(name).name for name in study.corrections]
    settings |= study.entries()
    settings["splits"]["repeats"] = amount.splits
    settings["tuning"]["folds"] = amount.tuning_folds
    if study.model:
        settings["model"] |= {
            "folds": amount.model_folds,
            "repeats": amount.model_repeats,
        }
    if study.data.path and not holds_photos(study.data.path):
        del settings["photos"]
    return settings


def _fonts(profile: Profile) -> list[str]:
    """Hash the list of installed fonts, if a name may need one of them."""
    # Latin letters need no search, nor the slow import.
    if max("".join(profile.names)) < "\u0250":
        return []
    from matplotlib.font_manager import findSystemFonts

    return [digest(sorted(Path(file).name for file in findSystemFonts()))]
