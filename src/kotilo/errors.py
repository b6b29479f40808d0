"""The one kind of error that reaches a user without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """A fault in the input. Its message gives the file, place, cause and remedy."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the choice most like `word`, or lists them."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    # To difflib two swapped letters are as far off as a wrong one.
    swapped = [c for c in by_lower_case if sorted(c) == sorted(word.lower())]
    if close := swapped or get_close_matches(
        word.lower(), by_lower_case, n=1, cutoff=0.5
    ):
        return f"Did you mean {by_lower_case[close[0]]!r}?"
    shown = [repr(choice) for choice in by_lower_case.values()]
    more = f" and {len(shown) - 15} more" if len(shown) > 15 else ""
    return f"Choose from {', '.join(shown[:15])}{more}."
