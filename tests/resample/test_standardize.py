import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from kotilo.resample import standardize, yeo_johnson
from kotilo.resample.settings import StandardizeSettings

PLAIN = StandardizeSettings(yeo_johnson=False)


def learn(X, settings=PLAIN, categorical=None):
    X = np.array(X, dtype=float)
    return standardize.learn(X, np.array(categorical or [False] * X.shape[1]), settings)


def test_the_divisor_is_n_minus_one_and_a_constant_becomes_zero():
    scaling = learn([[1, 5], [2, 5], [3, 5]])

    assert_allclose(scaling.apply(np.array([[4.0, 9]])), [[2, 0]])


def test_missing_values_take_the_training_median_even_with_scaling_off():
    off = StandardizeSettings(enabled=False)
    scaling = learn([[1, np.nan], [2, np.nan], [9, np.nan], [np.nan, np.nan]], off)

    assert_array_equal(
        scaling.apply(np.array([[np.nan] * 2, [50, 0]])), [[2, 0], [50, 0]]
    )


def test_a_category_unseen_in_training_has_no_column():
    scaling = learn([[0], [2], [2]], categorical=[True])

    encoded = scaling.apply(np.array([[0], [1], [2], [np.nan]]))

    assert_array_equal(encoded, [[1, 0], [0, 0], [0, 1], [0, 1]])


def test_yeo_johnson_agrees_with_scipy():
    rng = np.random.default_rng(0)
    X = np.column_stack(
        [rng.lognormal(size=200), -rng.gamma(3, size=200), rng.random(200)]
    )
    X = stats.zscore(X)

    powers = yeo_johnson.fit_powers(X)

    assert_allclose(powers, [stats.yeojohnson_normmax(x) for x in X.T], atol=2e-3)
    expected = [
        stats.yeojohnson(x, power) for x, power in zip(X.T, powers, strict=True)
    ]
    assert_allclose(yeo_johnson.transform(X, powers), np.transpose(expected))


def test_the_transform_evens_out_sizes_alike_in_any_units():
    X = np.random.default_rng(1).lognormal(size=(300, 1))

    in_pixels = learn(X, StandardizeSettings()).apply(X)
    in_metres = learn(X / 1e6, StandardizeSettings()).apply(X / 1e6)

    assert_allclose(in_pixels, in_metres, atol=1e-6)
    assert abs(stats.skew(in_pixels)[0]) < stats.skew(X)[0] / 3
    assert_allclose([in_pixels.mean(), in_pixels.std(ddof=1)], [0, 1], atol=1e-9)


def test_a_wild_test_value_stays_finite_in_single_precision():
    X = -np.random.default_rng(2).lognormal(size=(50, 1))

    scaled = learn(X, StandardizeSettings()).apply(np.array([[1e300], [-1e300]]))

    assert np.isfinite(scaled.astype(np.float32) ** 2).all()
