"""What the learned features gained, and how they were made."""

from kotilo.photos.learned import weights
from kotilo.photos.learned.names import LEARNED
from kotilo.present.language import N_
from kotilo.present.report.references import Citations
from kotilo.present.report.results import Results
from kotilo.present.text import Words, text


def gain(results: Results) -> Words:
    """Set the best method with learned features against the best without."""
    ranked = results.errors[results.errors["rank"].notna()]
    experiments = results.experiments.loc[ranked["experiment"]]
    learned = [recipe.inputs != "measured" for recipe in experiments["recipe"]]
    rivals = (experiments["kind"] != "majority").to_numpy()
    ranked = ranked.assign(learned=learned)[rivals].drop_duplicates("learned")
    if len(ranked) < 2:
        return ""
    by, first, second = results.ranked_by, ranked.iloc[0], ranked.iloc[1]
    with_them, without = (first, second) if first["learned"] else (second, first)
    if first["learned"] and by.of(first).plain() != by.of(second).plain():
        message = N_(
            "In the comparison, learned features bring the {measure} from {without} "
            "({rival}, on the measurements alone) to {with_them}."
        )
    else:
        message = N_(
            "In the comparison, learned features gain nothing: the {measure} is "
            "{with_them} with them, and {without} on the measurements alone."
        )
    figures = {"with_them": by.of(with_them), "without": by.of(without)}
    return text(
        message,
        measure=by.name,
        rival=results.names.method(second["method"]),
        **figures,
    )


def is_compared(results: Results) -> bool:
    return any(e.recipe.inputs != "measured" for e in results.contents.experiments)


def method(results: Results, cite: Citations) -> Words:
    """Return the methods paragraph's sentences."""
    if not is_compared(results):
        return ""
    return text(
        "The learned features were {features} numbers for each specimen's image, "
        "from the pretrained network {network} ({cite[Oquab]}), "
        "run with 8-bit products and not trained further: its class token, and the "
        "mean over the specimen of the patch tokens that enter its last block. Each "
        "token was centred and scaled as a whole. Where the measurements were used "
        "with them, those had a quarter of the total variance.",
        features=len(LEARNED),
        network=weights.REPOSITORY,
        cite=cite,
    )
