"""Measures, rounds of folds and the balanced rule, from real fits in this process."""

import numpy as np
import pandas as pd
import pytest
from false_alarms import error_estimate
from numpy.testing import assert_allclose, assert_array_equal
from simulated_tables import blobs
from sklearn import metrics, model_selection
from sklearn.neighbors import KNeighborsClassifier
from statsmodels.stats.proportion import proportion_confint

from kotilo.analysis import aggregate, classes, scores
from kotilo.analysis.measures import MEASURES
from kotilo.analysis.measures import Tested as Rows
from kotilo.experiment import fitting, runner
from kotilo.experiment.criteria import CRITERIA
from kotilo.experiment.design import Design, Split
from kotilo.experiment.recipe import Learner
from kotilo.resample import splits, standardize
from kotilo.resample.sample import Sample
from kotilo.resample.settings import SplitSettings, StandardizeSettings

AS_IS = StandardizeSettings(enabled=False)


def sample_of(rows=120, kinds=("a", "a", "a", "b", "b", "c"), apart=0.7, units=None):
    table = blobs(rows, classes=list(kinds), apart=0)
    y, names = pd.factorize(table.pop("species"), sort=True)
    X = table.to_numpy() + apart * np.eye(4)[y] * 2
    units = np.arange(rows) if units is None else units
    return Sample(X, y, units, np.arange(rows), list(names), list(table), {})


def design_of(sample):
    return Design.of(
        sample, standardize.learn(sample.X, sample.categorical, AS_IS), None
    )


def outcomes(sample, method, count, settings=None, **how):
    design, drawn = design_of(sample), SplitSettings(**how)
    block = (
        Split(n, design, np.flatnonzero(~test), np.flatnonzero(test))
        for n, test in enumerate(splits.in_turn(sample, drawn, range(count)))
    )
    learner = Learner(method=method, candidates=[settings or {}])
    return list(runner.run(learner, block, 1))


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("seed", range(3))
def test_the_measures_are_scikit_learns(k, seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(k, 80, p=np.arange(1, k + 1) / (k * (k + 1) / 2))
    votes = (
        rng.integers(4, size=(80, k)) + np.eye(k)[truth] * rng.random((80, 1)).round()
    )
    votes[:, -1] += 1
    p = votes / votes.sum(axis=1, keepdims=True)
    named = p.argmax(axis=1)
    scored = p[:, 1] if k == 2 else p

    found = {n: m.function(Rows.of(truth, named, p)) for n, m in MEASURES.items()}

    assert found == pytest.approx(
        {
            "error": metrics.zero_one_loss(truth, named),
            "balanced_error": 1 - metrics.balanced_accuracy_score(truth, named),
            "kappa": metrics.cohen_kappa_score(truth, named),
            "mcc": metrics.matthews_corrcoef(truth, named),
            "macro_f1": metrics.f1_score(truth, named, average="macro"),
            "auc": metrics.roc_auc_score(truth, scored, multi_class="ovr"),
            "log_loss": metrics.log_loss(truth, p),
            "brier": metrics.brier_score_loss(truth, scored),
        }
    )


def test_a_rows_loss_in_macro_f1_is_what_mending_it_would_gain():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 5000, p=[0.7, 0.2, 0.1])
    named = np.where(rng.random(5000) < 0.3, rng.integers(3, size=5000), truth)
    criterion, sure = CRITERIA["macro_f1"], np.eye(3)[named]
    before = Rows.of(truth, named, sure)
    for row in np.flatnonzero(named != truth)[:8]:
        after = Rows.of(truth, np.where(np.arange(5000) == row, truth, named), sure)
        gain = 5000 * (criterion.loss(before) - criterion.loss(after))
        assert criterion.row_losses(before)[row] == pytest.approx(gain, rel=0.01)


@pytest.mark.parametrize("units", [None, np.arange(120) // 7])
def test_the_benchmarks_shortcut_gives_the_products_standard_error(units):
    sample = sample_of(units=units)
    fits = outcomes(sample, "knn", 30)
    tests, wrong = np.zeros((2, 30, 120), dtype=bool)
    for n, fit in enumerate(fits):
        tests[n, fit.rows] = True
        wrong[n, fit.rows] = fit.probabilities.argmax(axis=1) != sample.y[fit.rows]

    own = scores.score(sample, fits).estimates["error"]

    quick = error_estimate(wrong, sample.y, tests[:, None], sample.units)
    assert (own.mean, own.se) == pytest.approx((quick.mean, quick.se))
    assert (own.halvings is None) == (units is not None)


def test_leave_one_out_is_scikit_learns_and_its_baseline_is_not_always_wrong():
    sample = sample_of(60, "abc")
    how = {"protocol": "leave_one_out"}

    # The plan may ask for more folds than there are.
    knn = scores.score(
        sample, outcomes(sample, "knn", 65, {"k": 1}, **how), in_folds=True
    )
    baseline = outcomes(sample, "majority", 60, **how)

    named = model_selection.cross_val_predict(
        KNeighborsClassifier(1), sample.X, sample.y, cv=model_selection.LeaveOneOut()
    )
    assert_array_equal(knn.confusion, metrics.confusion_matrix(sample.y, named))
    summary = scores.summarize(knn)
    assert summary["splits"] == 60
    assert summary["kappa"] == pytest.approx(metrics.cohen_kappa_score(sample.y, named))
    table = classes.class_table(knn, sample)
    precision, recall, _, size = metrics.precision_recall_fscore_support(
        sample.y, named
    )
    assert_allclose(table[["recall", "precision"]].T, [recall, precision])
    low, high = proportion_confint(recall * size, size, method="wilson")
    assert (table["recall_low"] < low).all() and (table["recall_high"] >= high).all()
    for rank_by in ("error", "balanced_error"):
        chance = scores.score(sample, baseline, rank_by, in_folds=True, baseline=True)
        assert chance.estimates[rank_by].mean == pytest.approx(2 / 3)


@pytest.mark.parametrize(("groups", "folds"), [(120, 5), (17, 5), (3, 3)])
def test_each_round_of_folds_tests_every_specimen_once_and_parts_no_group(
    groups, folds
):
    sample = sample_of(units=np.arange(120) * groups // 120)
    how = SplitSettings(protocol="k_fold", folds=5)

    tests = np.array(list(splits.in_turn(sample, how, range(2 * folds))))

    assert (tests.reshape(2, folds, -1).sum(axis=1) == 1).all()
    assert not any(set(sample.units[t]) & set(sample.units[~t]) for t in tests)
    assert_array_equal(list(splits.in_turn(sample, how, range(2, 6))), tests[2:6])
    assert groups == 3 or not np.array_equal(tests[:folds], tests[folds:])


@pytest.mark.parametrize("rank_by", CRITERIA)
def test_the_measure_that_ranks_orders_and_tests(rank_by):
    sample = sample_of(300, apart=1)
    names = ["majority", "knn", "lda"]
    settings = {"knn": {"k": 1}, "lda": {"shrinkage": 0}}
    scored = {
        name: scores.score(
            sample, outcomes(sample, name, 20, settings.get(name)), rank_by
        )
        for name in names
    }
    compared = pd.DataFrame({"experiment": names, "optimistic": False})

    tables = aggregate.aggregate(compared, scored, sample, rank_by)

    errors = tables["errors"].set_index("experiment")
    values = errors[scores.column_of(rank_by)]
    assert errors.index[0] == "lda"
    assert values.between(errors[f"{rank_by}_low"], errors[f"{rank_by}_high"]).all()
    pair = tables["against_best"].set_index("second").loc["majority"]
    assert pair["difference"] == pytest.approx(values["lda"] - values["majority"])
    assert (
        pair["wins"] == 20 and pair["p_holm"] < 0.001 and pair["p_first_better"] > 0.99
    )
    chosen = tables["best_of_many"].iloc[0]
    assert chosen["low"] < chosen["corrected_error"] < chosen["high"]
    assert chosen["corrected_error"] == pytest.approx(values["lda"], abs=0.03)


def test_tuning_goes_by_the_measure_that_ranks():
    sample = sample_of(300, "aaaaaaaaab", apart=0.4)
    rows, candidates = np.arange(300), [{"k": 1}, {"k": 41}]

    def losses(rank_by):
        learner = Learner(method="knn", candidates=candidates, rank_by=rank_by)
        return [
            s[1] for s in fitting.cross_validate(learner, design_of(sample), rows, (1,))
        ]

    assert losses("error")[1] == pytest.approx(0.1)
    # So many neighbours never name the rare class, unless the rule is balanced.
    assert losses("balanced_error")[1] < 0.4
    assert np.argmin(losses("macro_f1")) == 0 and np.argmin(losses("log_loss")) == 1
