"""The names that kotilo itself puts in data files, as a report's reader sees them."""

from kotilo.present.language import N_, translated

NAMES = (
    # Of a sample, a group, a taxon and a set of variables.
    *(N_("all"), N_("(top folder)"), N_("(none)"), N_("(not living)")),
    N_("learned features"),
    *(N_("domain"), N_("kingdom"), N_("phylum"), N_("subphylum")),
    *(N_("superclass"), N_("class"), N_("subclass"), N_("infraclass")),
    *(N_("superorder"), N_("order"), N_("suborder"), N_("infraorder")),
    *(N_("superfamily"), N_("family"), N_("subfamily"), N_("tribe")),
    *(N_("genus"), N_("subgenus"), N_("species"), N_("subspecies")),
)


def for_reader(name: str) -> str:
    """Any other name is the user's, and stays as it is."""
    return translated(name) if name in NAMES else name
