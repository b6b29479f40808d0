"""Counts per sample and class, from a model's probabilities and a person's names.

The drawn rows show how far the model's odds are off in this batch, and the classes of
the unnamed rows are then drawn from their posterior. See docs/intervals.md.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import sparse, special

from kotilo.analysis.intervals import TAIL
from kotilo.survey import draw

# Intervals take this many looks, some at rows as sure as most of the unnamed ones.
FEWEST_LOOKED, FEWEST_SURE = 15, 2
BURN_IN, FEWEST_DRAWS, MOST_DRAWS = 50, 200, 600
# In rows times classes: of all draws together, and of the rows that are learned from.
MOST_WORK, MOST_EVIDENCE = 30_000_000, 300_000
DOUBT_BANDS = (0.01, 0.05, 0.2, 0.4)
# No class is ruled out: the others share this much, more for a doubtful or unlike row.
FLOOR, FLOOR_BY_DOUBT, FLOOR_IF_UNLIKE = 0.004, 0.05, 0.1
# A class that nobody has seen gets this part of the floor.
UNSEEN_CLASS = 0.1
# A sample's shares are held to the training shares as by this many specimens.
PRIOR_SPECIMENS = 2
# Shares that differ by less than this may differ only by the model's mistakes.
CLEAR_SHIFT = 1 / 3
# A look counts as less than one, since the factors cannot fit every kind of mistake.
WORTH_OF_A_LOOK = 0.85
SHAPES = 2.0 ** np.arange(-4, 3)


@dataclass(frozen=True)
class Evidence:
    """All that is known of one batch, with a row per specimen."""

    probabilities: np.ndarray
    """Calibrated. A class that only a person named has a column of zeros."""
    predicted: np.ndarray
    named: np.ndarray
    """A person's class, or -1."""
    unlike: np.ndarray
    samples: np.ndarray
    """Numbered by name, for the counts not to depend on the rows' order."""
    drawn: np.ndarray
    """Asked for by kotilo. Any other named row is certain, but no fair evidence."""
    trained: np.ndarray
    """The training specimens of each class; all 0 if they are not known."""
    grouped: bool
    """Whether training had groups, and these rows are from a new one."""
    chosen: np.ndarray | None = None
    """Rows that the draw left out, and that a person then named unasked."""

    @cached_property
    def doubt(self) -> np.ndarray:
        return 1 - self.probabilities[np.arange(len(self.predicted)), self.predicted]

    @cached_property
    def usual_shares(self) -> np.ndarray:
        counts = self.trained if self.trained.any() else self.probabilities.sum(axis=0)
        return (counts / counts.sum()).astype(np.float32)

    def tally(
        self, rows: np.ndarray, classes: np.ndarray, values: np.ndarray | None = None
    ) -> np.ndarray:
        """Return samples by classes. A code after the last class is left out."""
        shape = self.samples.max(initial=-1) + 1, len(self.trained) + 1
        cells = self.samples[rows].astype(np.intp) * shape[1] + classes
        sums = np.bincount(
            cells, None if values is None else values[rows], math.prod(shape)
        )
        return sums.reshape(shape)[:, :-1].astype(float)


@dataclass(frozen=True)
class _Draws:
    evidence: Evidence
    unnamed: np.ndarray
    kinds: np.ndarray
    """Equal for unnamed rows of which the same is known."""
    classes: np.ndarray
    """Draws by unnamed rows. The code after the last is a class not yet seen."""

    def totals(self, values: np.ndarray | None) -> np.ndarray:
        e, unnamed = self.evidence, self.unnamed
        if values is not None:
            unnamed = unnamed[np.lexsort((values[unnamed], self.kinds))]
        named = np.flatnonzero(e.named >= 0)
        certain = e.tally(named, e.named[named], values)
        kind = np.float32 if values is None else np.float64
        totals = np.empty((len(self.classes), *certain.shape), kind)
        samples, width = len(certain), certain.shape[1] + 1
        starts = e.samples[unnamed].astype(np.intp) * width
        weights = None if values is None else values[unnamed]
        for number, classes in enumerate(self.classes):
            sums = np.bincount(starts + classes, weights, samples * width)
            totals[number] = certain + sums.reshape(samples, width)[:, :-1]
        if values is None:
            return totals
        self._resize_moved(totals, unnamed, values)
        return np.maximum(totals, certain)

    def _resize_moved(
        self, totals: np.ndarray, unnamed: np.ndarray, values: np.ndarray
    ) -> None:
        """The posterior knows nothing of size, but the model's mistakes may go by it.

        So in every other draw, the specimens that move into a class get the mean size
        of those that a person moved there, by the Bayesian bootstrap.
        """
        e, width = self.evidence, totals.shape[2] + 1
        seen = np.flatnonzero(e.drawn & (e.named >= 0) & (e.named != e.predicted))
        seen = seen[np.lexsort((values[seen], e.named[seen]))]
        given, sizes, rng = e.named[seen], values[seen], np.random.default_rng(0)
        starts, predicted = e.samples[unnamed] * width, e.predicted[unnamed]
        for own, classes in zip(totals[1::2], self.classes[1::2], strict=True):
            moved = np.flatnonzero(classes != predicted)
            to, size = classes[moved], values[unnamed[moved]]
            weights = rng.standard_exponential(len(seen))
            wanted = np.bincount(given, weights * sizes, width) * np.bincount(
                to, None, width
            )
            drawn = np.bincount(given, weights, width) * np.bincount(to, size, width)
            factors = np.divide(wanted, drawn, np.ones(width), where=drawn > 0)
            extra, cells = size * (factors[to] - 1), len(own) * width
            change = np.bincount(starts[moved] + to, extra, cells)
            change -= np.bincount(starts[moved] + predicted[moved], extra, cells)
            own += change.reshape(-1, width)[:, :-1]


@dataclass(frozen=True)
class Estimate:
    has_intervals: bool
    corrected: np.ndarray
    """Samples by classes, adding up to each sample's specimens."""
    _draws: _Draws

    def totals(self, values: np.ndarray | None = None) -> np.ndarray:
        """Return draws by samples by classes: the specimens, or their summed `values`.

        A draw may leave a few specimens to a class that nobody has seen. Without
        `has_intervals`, all draws are the names that `corrected` counts.
        """
        return self._draws.totals(values)


def estimate(evidence: Evidence) -> Estimate:
    e = evidence
    order, kinds = _in_order(e)
    is_named = e.named[order] >= 0
    looked, unnamed = order[is_named & e.drawn[order]], order[~is_named]
    has_intervals = not len(unnamed) or _is_enough(e, looked, unnamed)
    if has_intervals and len(unnamed):
        classes = _posterior(e, order, looked, unnamed)
        draws = _Draws(e, unnamed, kinds[~is_named], classes)
        raw = e.tally(order, np.where(e.named < 0, e.predicted, e.named)[order])
        return Estimate(True, best_guess(draws.totals(None), raw), draws)
    names = _unreviewed(e, order) if len(unnamed) else e.named
    classes = np.broadcast_to(names[unnamed], (FEWEST_DRAWS, len(unnamed)))
    corrected = e.tally(order, np.where(e.named < 0, names, e.named)[order])
    draws = _Draws(e, unnamed, kinds[~is_named], classes)
    return Estimate(has_intervals, corrected, draws)


def interval(
    draws: np.ndarray, certain: np.ndarray, most: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the 95% interval of counts that lie between `certain` and `most`.

    While any row is unnamed, no class is said to have none among them.
    """
    low = np.floor(np.quantile(draws, TAIL, axis=0, method="lower"))
    high = np.ceil(np.quantile(draws, 1 - TAIL, axis=0, method="higher"))
    high = np.maximum(high, certain + 1)
    return low.clip(certain, most).astype(int), high.clip(certain, most).astype(int)


def in_population(
    draws: np.ndarray, unseen: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the interval with the luck of the catch, of which `unseen` was not seen.

    For a certain count and nothing else seen, it is Garwood's exact Poisson interval.
    """
    if len(draws) < FEWEST_DRAWS:
        draws = draws.repeat(math.ceil(FEWEST_DRAWS / len(draws)), axis=0)
    size, counts = len(draws), draws.round().astype(np.int64)
    turns = np.arange(size).reshape(-1, *[1] * (draws.ndim - 1))
    levels, exact = _gamma_quantiles(size)
    normal = special.ndtri(levels)[turns]

    def end(added: int, tail: float) -> np.ndarray:
        shapes = counts + added
        means = exact[shapes.clip(max=len(exact) - 1), turns]
        if (is_large := shapes >= len(exact)).any():
            # Wilson and Hilferty's cube is right to four digits from here on.
            own, z = shapes[is_large], np.broadcast_to(normal, shapes.shape)[is_large]
            means[is_large] = own * (1 - 1 / (9 * own) + z / np.sqrt(9 * own)) ** 3
        lucky = draws + np.sqrt(unseen) * (means - counts)
        return np.quantile(lucky, tail, axis=0, method="hazen")

    return end(0, TAIL), end(1, 1 - TAIL)


@cache
def _gamma_quantiles(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return even levels in a random order, and small shapes' quantiles at them."""
    levels = (np.random.default_rng(0).permutation(size) + 0.5) / size
    return levels, special.gammaincinv(np.arange(50)[:, None] + 1e-9, levels)


def expected_half_width(
    probabilities: np.ndarray, unlike: np.ndarray, size: int
) -> float:
    """Return about what ± a draw of `size` leaves, as a share of a large class.

    That is the median class among those of at least the mean size. It supposes that
    the model errs as often as its probabilities say.
    """
    weights = draw.weights(probabilities, unlike)
    if size >= len(weights):
        return 0.0
    chances = draw.usual_chances(weights, max(size, 1))
    counts = probabilities.sum(axis=0)
    large = counts >= min(counts.mean(), counts.max())
    floor = _floor(1 - probabilities.max(axis=1), unlike)[:, None]
    own = (probabilities[:, large] + floor / len(counts)) / (1 + floor)
    seen, unseen = np.array([chances, 1 - chances]) @ (own * (1 - own))
    # The unnamed rows' own luck, and that of the looks which correct their odds.
    variances = unseen + unseen**2 / (seen + 2)
    return float(
        np.median(special.ndtri(1 - TAIL) * np.sqrt(variances) / counts[large])
    )


def _in_order(e: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows in an order that is not the file's, and which are the same."""
    digest = np.zeros(len(e.predicted))
    for number, column in enumerate(e.probabilities.T):
        digest += column * math.sqrt(2 + number)
    chosen = e.drawn if e.chosen is None else e.chosen
    keys = np.array(
        [chosen, e.unlike, e.drawn, e.named, digest, e.predicted, e.samples]
    )
    order = np.lexsort(keys)
    return order, np.diff(keys[:, order], prepend=-1).any(axis=0).cumsum()


def _is_enough(e: Evidence, looked: np.ndarray, unnamed: np.ndarray) -> bool:
    if len(unnamed) <= min(len(looked), FEWEST_LOOKED):
        return True
    doubt = e.doubt + e.unlike
    is_sure = doubt[looked] <= max(np.median(doubt[unnamed]), DOUBT_BANDS[1])
    return bool(len(looked) >= FEWEST_LOOKED and is_sure.sum() >= FEWEST_SURE)


def _unreviewed(e: Evidence, order: np.ndarray) -> np.ndarray:
    """Return the best names with no looks to go by.

    Only a clear shift of shares is allowed for, and none in a new group: there the
    classes may look otherwise, which a correction would take for a shift.
    """
    if e.grouped:
        return e.predicted
    counts = e.tally(order, e.predicted[order])
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    is_shifted = abs(shares - e.usual_shares).sum(axis=1) / 2 > CLEAR_SHIFT
    renamed = _with_own_shares(e, order).argmax(axis=1)
    return np.where(is_shifted[e.samples], renamed, e.predicted)


def best_guess(draws: np.ndarray, raw: np.ndarray) -> np.ndarray:
    """Return the counts that add up as `raw` does, and are the least far off.

    Those lie at one quantile of every class's draws, near the median.
    """
    draws.sort(axis=0)
    guess = np.empty_like(raw)
    for sample, total in enumerate(raw.sum(axis=1)):
        own = draws[:, sample]
        ranked = np.vstack([own, np.maximum(own[-1], raw[sample])])
        sums = ranked.sum(axis=1)
        above = min(int(np.searchsorted(sums, total)), len(own))
        below = max(above - 1, 0)
        part = (total - sums[below]) / ((sums[above] - sums[below]) or math.inf)
        guess[sample] = ranked[below] + part * (ranked[above] - ranked[below])
    return guess


def _summing(levels: np.ndarray) -> sparse.csr_array:
    """Return the matrix that sums rows by their level."""
    ones, rows = np.ones(len(levels), np.float32), np.arange(len(levels))
    return sparse.csr_array((ones, (levels, rows)))


def _with_own_shares(e: Evidence, order: np.ndarray) -> np.ndarray:
    """Return the probabilities under each sample's own class shares (EM, Saerens)."""
    probabilities, samples = e.probabilities[order].astype(np.float32), e.samples[order]
    by_sample, usual = _summing(samples), e.usual_shares.clip(1e-9)
    shifted = probabilities
    for _ in range(20):
        factors = by_sample @ shifted / usual + PRIOR_SPECIMENS
        shifted = probabilities * factors[samples]
        shifted /= shifted.sum(axis=1, keepdims=True)
    return shifted[order.argsort()]


def _floor(doubt: np.ndarray, unlike: np.ndarray) -> np.ndarray:
    return FLOOR + FLOOR_BY_DOUBT * doubt + FLOOR_IF_UNLIKE * unlike


def _prior(e: Evidence, order: np.ndarray, looked: np.ndarray) -> np.ndarray:
    """Return each row's odds of each class, and last of one that nobody has seen."""
    floor = _floor(e.doubt, e.unlike).astype(np.float32)
    is_new = e.usual_shares == 0
    odds = np.empty((len(floor), len(is_new) + 1), np.float32)
    odds[:] = floor[:, None] / np.count_nonzero(~is_new)
    odds[:, -1] = UNSEEN_CLASS * floor
    # The model's sureness says less about a class that it never met.
    flatter = np.cbrt(floor)
    found = np.bincount(e.named[looked], minlength=len(is_new))[is_new] + 0.5
    odds[:, np.flatnonzero(is_new)] = np.outer(flatter, found / flatter[looked].sum())
    odds[:, :-1] += _with_own_shares(e, order)
    odds[np.arange(len(odds)), e.predicted] += FLOOR_BY_DOUBT * e.doubt
    return odds


class _Factor:
    """Multipliers of the odds, by a row's level and the class, with a Gamma prior.

    The prior has mean 1 and one of the SHAPES, which is drawn too.
    """

    def __init__(
        self,
        levels: np.ndarray,
        looked: np.ndarray,
        found: np.ndarray,
        by_class: bool = True,
    ) -> None:
        self.levels, self.by_class = np.unique(levels, return_inverse=True)[1], by_class
        self.seen, self.of_looked = np.unique(self.levels[looked], return_inverse=True)
        self.unseen = np.setdiff1d(self.levels, self.seen)
        self.summing = _summing(self.of_looked)
        self.found = self._summed(found)
        self.values, self.shape = np.ones_like(self.found), 1.0

    def _summed(self, table: np.ndarray) -> np.ndarray:
        sums = self.summing @ table
        return sums if self.by_class else sums.sum(axis=1, keepdims=True)

    def redraw(
        self, exposures: np.ndarray, sweep: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Draw new values, and return by how much the looked-at rows' odds change."""
        expected = self._summed(exposures) / self.values
        if sweep % 4 == 0:
            fits = [self._fit(shape, expected) for shape in SHAPES]
            self.shape = SHAPES[np.argmax(fits + rng.gumbel(size=len(fits)))]
        values = rng.standard_gamma(self.shape + self.found) / (self.shape + expected)
        change, self.values = (values + 1e-6) / self.values, values + 1e-6
        return change[self.of_looked]

    def _fit(self, shape: float, expected: np.ndarray) -> float:
        """Return the log likelihood of a shape: the finds are negative binomial."""
        is_found = self.found > 0
        found, theirs = self.found[is_found], expected[is_found]
        ways = special.gammaln(shape + found) - special.gammaln(shape)
        finds = (ways - found * np.log(shape + theirs)).sum()
        return float(finds - shape * np.log1p(expected / shape).sum())

    def of(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return the rows' multipliers. Levels without a look come from the prior."""
        width = self.values.shape[1]
        values = np.empty((len(self.seen) + len(self.unseen), width), np.float32)
        values[self.seen] = self.values
        size = len(self.unseen), width
        values[self.unseen] = rng.gamma(self.shape, 1 / self.shape, size) + 1e-6
        return values.take(self.levels[rows], axis=0)


def _posterior(
    e: Evidence, order: np.ndarray, looked: np.ndarray, unnamed: np.ndarray
) -> np.ndarray:
    """Return draws of the unnamed rows' classes, by Gibbs sampling.

    A Gamma-distributed time for each looked-at row makes every factor conjugate. The
    factors of mistakes act only on the classes other than the predicted one.
    """
    rng, prior = np.random.default_rng(0), _prior(e, order, looked)
    width = prior.shape[1]
    if len(looked) > (most := max(MOST_EVIDENCE // width, draw.MOST)):
        looked = rng.choice(looked, most, replace=False)
    found = WORTH_OF_A_LOOK * (e.named[looked, None] == np.arange(width))
    is_other = e.predicted[looked, None] != np.arange(width)
    bands = np.where(e.unlike, -1, np.digitize(e.doubt, DOUBT_BANDS))
    of_shares = _Factor(e.samples, looked, found)
    of_mistakes = [
        _Factor(levels, looked, found * is_other, by_class)
        for levels, by_class in [(bands, False), (bands, True), (e.predicted, True)]
    ]
    chosen = (
        order[:0] if e.chosen is None else order[(e.chosen & (e.named >= 0))[order]]
    )
    rows = np.append(unnamed, chosen)
    own = np.arange(len(rows)), e.predicted[rows]
    rates, prior = prior[looked].astype(float), prior[rows]

    count = np.clip(MOST_WORK // (prior.size + rates.size), FEWEST_DRAWS, MOST_DRAWS)
    classes = np.empty((count, len(unnamed)), np.min_scalar_type(width))
    for sweep in range(-BURN_IN, count):
        rates *= (rng.standard_gamma(WORTH_OF_A_LOOK, len(rates)) / rates.sum(axis=1))[
            :, None
        ]
        rates *= of_shares.redraw(rates, sweep, rng)
        right, wrong = rates * ~is_other, rates * is_other
        for factor in of_mistakes:
            wrong *= factor.redraw(wrong, sweep, rng)
        rates = right + wrong
        if sweep < 0:
            continue
        odds = prior * of_shares.of(rows, rng)
        kept = odds[own]
        for factor in of_mistakes:
            odds *= factor.of(rows, rng)
        odds[own] = kept
        # A person's own choices may be the very mistakes that the draw foretells.
        if len(chosen):
            _leave_the_rest(odds, e, rows, len(unnamed), rng)
        classes[sweep] = _pick(odds, own[1], rng)[: len(unnamed)]
    return classes


def _pick(odds: np.ndarray, likely: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw a class for each row. Most get the `likely` one, which saves their sums."""
    kept = odds[np.arange(len(odds)), likely]
    places = rng.random(len(odds)) * np.einsum("ij->i", odds) - kept
    moved = np.flatnonzero(places > 0)
    others, classes = odds[moved], likely.copy()
    others[np.arange(len(moved)), likely[moved]] = 0
    classes[moved] = (others[:, :-1].cumsum(axis=1) < places[moved, None]).sum(axis=1)
    return classes


def _leave_the_rest(
    odds: np.ndarray,
    e: Evidence,
    rows: np.ndarray,
    unnamed: int,
    rng: np.random.Generator,
) -> None:
    """Give the first `unnamed` rows what is expected of all, less what was found."""
    odds /= odds.sum(axis=1, keepdims=True)
    cells = e.samples[rows].astype(np.intp) * odds.shape[1] + e.predicted[rows]
    cells, chosen = np.unique(cells, return_inverse=True)[1], rows[unnamed:]
    expected = _summing(cells)[:, :unnamed] @ odds[:unnamed] + 1e-12
    left = expected.copy()
    np.add.at(
        left, (cells[unnamed:], _pick(odds[unnamed:], e.predicted[chosen], rng)), 1
    )
    np.add.at(left, (cells[unnamed:], e.named[chosen]), -1)
    odds[:unnamed] *= (left / expected).clip(1e-3)[cells[:unnamed]]
