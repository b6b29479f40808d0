import numpy as np
import pandas as pd
import pytest
from false_alarms import rejection_rates
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint
from vehicle import reference

from kotilo.analysis import comparisons, curves
from kotilo.analysis.intervals import error_interval


def test_the_tests_agree_with_r():
    errors = reference("vehicle_errors")
    expected = reference("t_tests").iloc[0]

    found = comparisons.compare(errors["lda"], errors["nnet_decay01"], 423, 423)

    names = {
        "difference": "mean_difference",
        "plain_t": "welch_t",
        "plain_p": "welch_p",
        "paired_t": "paired_t",
        "paired_p": "paired_p",
        "t": "corrected_t",
        "p_value": "corrected_p",
        "p_first_better": "p_below_rope",
        "p_equal": "p_in_rope",
        "p_second_better": "p_above_rope",
    }
    assert_allclose([found[n] for n in names], expected[[*names.values()]], rtol=1e-5)
    assert found["high"] - found["difference"] == pytest.approx(2.093024 * 0.01866683)
    assert found["wins"] + found["ties"] + found["losses"] == 20


def test_equally_good_methods_are_seldom_told_apart_but_by_the_plain_t():
    rates = rejection_rates("lda", {"shrinkage": 0}, data_sets=200, splits=100)

    assert rates["corrected"] <= 0.07
    assert rates["plain"] > 0.5


def test_a_difference_that_never_varies_is_reported_without_a_test():
    first = np.array([0.1, 0.2, 0.3])

    found = comparisons.compare(first, first + 0.1, 10, 10)

    assert (found["difference"], found["wins"]) == (pytest.approx(-0.1), 3)
    assert "p_value" not in found


def test_three_sites_give_two_degrees_of_freedom_however_many_the_splits():
    first, second = np.resize([0.2, 0.21, 0.22], 99), np.full(99, 0.18)

    found = comparisons.compare(first, second, 100, 100, units=3)

    assert found["p_value"] == pytest.approx(2 * stats.t.sf(found["t"], 2))
    assert (
        comparisons.compare(first, second, 100, 100)["p_value"]
        < 0.05
        < found["p_value"]
    )


def test_holm_skips_tests_that_were_not_made():
    adjusted = comparisons.holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))

    assert_allclose(adjusted, [0.03, 0.06, np.nan, 0.06, 0.02])
    p = np.random.default_rng(0).random(30) ** 3
    assert_allclose(comparisons.holm(p), multipletests(p, method="holm")[1])


def test_the_best_of_fifty_coins_is_corrected_to_a_half():
    rng = np.random.default_rng(0)
    naive, corrected = [], []
    for _ in range(200):
        wrong = rng.integers(2, size=(200, 50))
        naive.append(wrong.mean(axis=0).min())
        corrected.append(
            comparisons.best_of_many(wrong, np.ones(200), np.arange(200), 100)[0]
        )

    assert np.mean(naive) == pytest.approx(0.42, abs=0.01)
    assert np.mean(corrected) == pytest.approx(0.50, abs=0.01)


@pytest.mark.parametrize("errors", [0, 20])
@pytest.mark.parametrize("repeats", [1, 50])
def test_repeated_splits_are_no_more_specimens(errors, repeats):
    rows = np.arange(200)

    found = error_interval(
        errors / 200, (rows < errors) * repeats, np.full(200, repeats), rows
    )

    assert_allclose(found, proportion_confint(errors, 200, method="wilson"), atol=0.004)


def test_intervals_resample_groups():
    rows = np.arange(600)
    wrong, tested = rows < 90, np.ones(600)

    by_row = np.ptp(error_interval(0.15, wrong, tested, rows))
    by_group = np.ptp(error_interval(0.15, wrong, tested, rows // 30))

    assert by_group > 4 * by_row


def trials(errors, failed=False):
    table = pd.DataFrame(errors).rename_axis(index="split", columns="variant").stack()
    return table.reset_index(name="error").assign(
        training_rows=10, variables=2, failed=failed
    )


def test_a_sweep_shares_ties_and_says_when_the_best_is_on_the_edge():
    errors = [[0.3, 0.1, 0.1], [0.3, 0.2, 0.1], [0.1, 0.1, 0.1]]

    table = curves.sweep(trials(errors), [1, 2, 3], np.arange(20))

    assert_allclose(table["times_best"], [1 / 3, 5 / 6, 11 / 6])
    assert table["on_edge"].tolist() == [False, False, True]
    assert not curves.sweep(trials(errors), [1, 3, 2], np.arange(20))["on_edge"].any()


def test_a_value_that_fails_is_never_the_best():
    table = curves.sweep(
        trials([[0.2, 0.4]] * 2, [True, False] * 2), ["a", "b"], np.arange(20)
    )

    assert table["best"].tolist() == [False, True]
    assert table["times_best"].tolist() == [0, 2]
