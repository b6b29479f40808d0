"""What `--full` adds to a study: every analysis of the thesis, sized for the table."""

from kotilo.data.meaning.specimens import Profile
from kotilo.selection.registry import SELECTIONS
from kotilo.study.effort import effort_for, with_methods_for
from kotilo.study.settings import Study

SMALL_TABLE = 2500
# Newton's method solves for all coefficients at once, in time cubic in their number.
MOST_COEFFICIENTS = 600


def with_every_analysis(study: Study, profile: Profile) -> Study:
    """Return the study with the analyses that it lacks; its own stay as they are."""
    study = with_methods_for(study, profile.specimens)
    splits = effort_for(study, profile.specimens).splits
    few = min(splits, max(splits // 5, 3))
    small = profile.specimens <= SMALL_TABLE
    config = study.model_dump(exclude_unset=True)
    methods = config.setdefault("methods", {name: {} for name in study.methods})
    coefficients = (len(profile.features) + 1) * (len(profile.classes) - 1)
    if "methods" not in study.model_fields_set and coefficients <= MOST_COEFFICIENTS:
        methods["logit_newton"] = {}
    config["variables"] = {n: {} for n in [*study.variables, *SELECTIONS]} | config.get(
        "variables", {}
    )

    network = {"method": "network", "setting": "hidden"}
    sweeps = {
        "hidden": network | {"values": "1..14", "repeats": splits if small else few},
        "hidden_selected": network
        | {"values": "1..62", "variables": "stepwise_lda", "repeats": few},
        "k": {"method": "knn", "setting": "k", "values": "1..30"},
    }
    config["sweeps"] = sweeps | config.get("sweeps", {})
    analyses = {
        "explore": {},
        "neighbours": {},
        "subsets": {"count": 200 if small else 50, "repeats": few},
        "duel": {
            "first": "network",
            "second": "logit",
            "repeats": max(min((10 if small else 2) * splits, 1000), splits),
        },
        "learning_curve": {},
    }
    return Study.model_validate(analyses | config)
