from itertools import pairwise

import numpy as np
import pytest
import vehicle
from network_checks import blobs, finite_differences, vehicle_errors
from pydantic import ValidationError
from scipy.special import expit

from kotilo.methods import backprop
from kotilo.methods.contract import Training
from kotilo.methods.kernels import online_layout
from kotilo.methods.kernels.online_layout import Network, Schedule
from kotilo.methods.shared import span

SHAPES = [(1, 1, 2), (5, 16, 3), (15, 20, 10, 4), (16, 3, 33, 15, 17), (61, 5, 3)]


def random_layers(sizes, rng):
    return [rng.uniform(-1, 1, (below + 1, above)) for below, above in pairwise(sizes)]


def half_squared_error(x, label):
    def loss(layers):
        units = x
        for layer in layers:
            units = expit(units @ layer[1:] + layer[0])
        return ((units - np.eye(len(units))[label]) ** 2).sum() / 2

    return loss


def test_from_the_start_of_weka_is_wrong_on_as_many_rows():
    weights = vehicle.reference("vehicle_weka_start_weights")["weight"].to_numpy()
    order = vehicle.reference("vehicle_weka_row_order")["position"].to_numpy()
    start = [weights[:209].reshape(11, 19).T, weights[209:].reshape(4, 12).T]
    wrong = []
    for split in vehicle.splits():
        settings = backprop.Settings()
        starts = [backprop.Start(start, order)]
        (fit,) = backprop.fit_from([split.training], settings, starts, np.float64)
        wrong.append(split.wrong(backprop.predict(fit.arrays, split.X_test)))

    assert wrong == vehicle.wrong_in_reference("weka_mlp")


@pytest.mark.parametrize("raw", [False, True])
def test_errs_as_much_as_weka(raw):
    assert np.mean(vehicle_errors(backprop, raw)) == pytest.approx(0.203, abs=0.022)


@pytest.mark.parametrize(("dtype", "within"), [(np.float64, 1e-8), (np.float32, 2e-6)])
@pytest.mark.parametrize("sizes", SHAPES)
def test_steps_follow_finite_differences_with_momentum(sizes, dtype, within):
    rng = np.random.default_rng(0)
    start = random_layers(sizes, rng)
    X, y = rng.uniform(-1, 1, (2, sizes[0])), np.array([0, sizes[-1] - 1])
    expected, moves = start, [0] * len(start)
    for row in (1, 0, 1, 0):
        slopes = finite_differences(half_squared_error(X[row], y[row]), expected)
        moves = [0.4 * m - 0.9 * s for m, s in zip(moves, slopes, strict=True)]
        expected = [w + m for w, m in zip(expected, moves, strict=True)]

    network = Network(X[::-1], y[::-1], start)
    (trained,) = online_layout.train([network], Schedule(0.9, 0.4, 2, dtype))

    for layer, wanted in zip(trained, expected, strict=True):
        np.testing.assert_allclose(layer, wanted, atol=within, rtol=0)


def textbook(network, schedule):
    layers, moves = [w.copy() for w in network.start], [0] * len(network.start)
    for x, label in list(zip(network.X, network.y, strict=True)) * schedule.epochs:
        units = [x]
        for layer in layers:
            units.append(expit(units[-1] @ layer[1:] + layer[0]))
        slope = np.eye(len(units[-1]))[label] - units[-1]
        for i in reversed(range(len(layers))):
            delta = slope * units[i + 1] * (1 - units[i + 1])
            slope = layers[i][1:] @ delta
            step = schedule.rate * np.outer([1, *units[i]], delta)
            moves[i] = schedule.momentum * moves[i] + step
            layers[i] += moves[i]
    return layers


@pytest.mark.parametrize("seed", range(24))
def test_a_network_is_the_textbooks_and_the_same_in_any_company(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    schedule = Schedule(0.3, rng.choice([0, 0.2, 0.6, 0.95]), epochs=3)
    hidden_layers, networks = rng.integers(1, 4), []
    for _ in range(rng.integers(2, 40)):
        inputs, rows = rng.integers(1, [70, 40])
        sizes = [inputs, *rng.choice([1, 3, 4, 15, 16, 17, 33], hidden_layers + 1)]
        X, y = rng.uniform(-1, 1, (rows, inputs)), rng.integers(sizes[-1], size=rows)
        networks.append(Network(X, y, random_layers(sizes, rng)))
    monkeypatch.setattr(online_layout, "_pays", lambda networks: len(networks) > 1)

    together = online_layout.train(networks, schedule)

    for network, trained in zip(networks, together, strict=True):
        (alone,) = online_layout.train([network], schedule)
        for layer, own, wanted in zip(
            trained, alone, textbook(network, schedule), strict=True
        ):
            np.testing.assert_array_equal(layer, own)
            np.testing.assert_allclose(layer, wanted, atol=2e-4, rtol=0)


@pytest.mark.parametrize("hidden", ["auto", "7,5"])
def test_a_wide_table_gives_the_same_network_within_its_span(hidden, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(12, 90))
    X[1], X[:, 0] = X[0], 3  # A copy and a constant lower the rank.
    training = Training.of(X, np.arange(12) % 3)
    settings = backprop.Settings(hidden=hidden, epochs=30)
    start = random_layers([90, *settings.layer_sizes(90, 3), 3], rng)

    def weights():
        starts = [backprop.Start(start, np.arange(12))]
        return backprop.fit_from([training], settings, starts, np.float64)[0].arrays

    in_span = weights()
    monkeypatch.setattr(span, "WIDE", 100)

    for name, plain in weights().items():
        np.testing.assert_allclose(in_span[name], plain, atol=1e-9, rtol=0)


@pytest.mark.parametrize(
    ("hidden", "sizes"),
    [
        ("auto", [34]),
        (7, [7]),
        (np.int64(7), [7]),
        ("7", [7]),
        ("20, 10", [20, 10]),
        ((20, 10), [20, 10]),
        ("a,5", [34, 5]),
    ],
)
def test_layers_are_read_as_written_and_survive_json(hidden, sizes):
    settings = backprop.Settings(hidden=hidden, epochs=1)

    fit = backprop.fit(blobs(8, 65, 4), settings, np.random.default_rng(0))

    assert [fit.arrays[f"weights_{i}"].shape[1] for i in range(len(sizes))] == sizes
    assert backprop.Settings.model_validate_json(settings.model_dump_json()) == settings


@pytest.mark.parametrize(
    "hidden",
    [0, -1, 2.5, True, None, "", "20,", "20;10", [20, 10], (), 2001, (2,) * 11],
)
def test_other_layers_are_refused_with_an_example(hidden):
    with pytest.raises(ValidationError, match='"20,10"'):
        backprop.Settings(hidden=hidden)


@pytest.mark.parametrize(("start", "converged"), [(0, True), (100, False)])
def test_a_network_that_saturates_is_unconverged(start, converged):
    training, settings = blobs(60, 5, 3), backprop.Settings()
    drawn = backprop.Start.draw(training, settings, np.random.default_rng(0))
    drawn.layers[-1][0] += start

    (fit,) = backprop.fit_from([training], settings, [drawn])

    assert fit.converged == converged


def test_the_default_learns_from_thousands_of_correlated_variables():
    rng = np.random.default_rng(0)
    y = np.arange(120) % 3
    hidden = rng.normal(size=(120, 8)) + 2 * rng.normal(size=(3, 8))[y]
    X = hidden @ rng.normal(size=(8, 4000)) + 0.1 * rng.normal(size=(120, 4000))

    fit = backprop.fit(Training.of(X[:60], y[:60]), backprop.Settings(), rng)

    assert fit.converged
    assert (backprop.predict(fit.arrays, X[60:]).argmax(axis=1) != y[60:]).mean() < 0.1
    assert backprop.Settings(hidden="a").layer_sizes(4000, 3) == [2001]
