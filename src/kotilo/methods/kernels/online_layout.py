"""Networks and their rows laid out for the kernel in `online`, and read back."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from kotilo.methods.kernels.dense import TILE
from kotilo.methods.kernels.online import BLOCK, Delayed, Place, Rows, Swept, run_epochs
from kotilo.methods.kernels.online_costs import nanoseconds
from kotilo.methods.kernels.vector import GROUP, LANES, aligned, padded

Layers = list[np.ndarray]
"""Each is (1 + inputs) by units, with the biases first."""


@dataclass(frozen=True)
class Network:
    """Rows in the order of every epoch, and the layers to start from."""

    X: np.ndarray
    y: np.ndarray
    start: Layers

    @property
    def sizes(self) -> list[int]:
        return [self.X.shape[1], *(layer.shape[1] for layer in self.start)]


@dataclass(frozen=True)
class Schedule:
    rate: float
    momentum: float
    epochs: int
    dtype: Any = np.float32

    @property
    def reach(self) -> int:
        """How many earlier specimens a delayed layer's sums must be put right for."""
        rounding = float(np.finfo(self.dtype).eps)
        lasting = math.log(rounding, self.momentum) if self.momentum else 0
        return max(BLOCK - 1, math.ceil(lasting))

    def delays(self, network: Network) -> bool:
        """Whether putting the sums right costs less than updating every weight."""
        return network.X.shape[1] > 0.75 * self.reach


def train(networks: Sequence[Network], schedule: Schedule) -> list[Layers]:
    """Return each network's trained layers. They must have equally many."""
    trained: dict[int, Layers] = {}
    numbers = sorted(range(len(networks)), key=lambda n: networks[n].sizes)
    for _, alike in groupby(numbers, lambda n: schedule.delays(networks[n])):
        waiting = list(alike)
        while waiting:
            count = LANES if _pays([networks[n] for n in waiting[:LANES]]) else 1
            now, waiting = waiting[:count], waiting[count:]
            layers = _Batch([networks[n] for n in now], schedule).train()
            trained |= zip(now, layers, strict=True)
    return [trained[n] for n in range(len(networks))]


def _pays(networks: Sequence[Network]) -> bool:
    """Whether these train faster side by side than one by one."""
    alone = sum(nanoseconds(each.sizes, side_by_side=False) for each in networks)
    return max(nanoseconds(each.sizes, side_by_side=True) for each in networks) < alone


class _Batch:
    """One network, or up to 16 side by side, each padded to the largest."""

    def __init__(self, networks: Sequence[Network], schedule: Schedule) -> None:
        self.networks, self.schedule = networks, schedule
        # The units in a vector.
        self.step = LANES if len(networks) == 1 else 1
        self.is_delayed = schedule.delays(networks[0])
        self.sizes = np.max([each.sizes for each in networks], axis=0)
        self.widths = [padded(size, self.step) for size in self.sizes]
        self.depths = [padded(size + 1, TILE) for size in self.sizes]
        if self.is_delayed:
            self.widths[1] = padded(self.sizes[1], GROUP * self.step)
        self.rows = self._rows()

    def train(self) -> list[Layers]:
        swept, delayed, plan = self._swept(), self._delayed(), self.schedule
        rate, momentum = plan.dtype(plan.rate), plan.dtype(plan.momentum)
        run_epochs(self.rows, swept, delayed, rate, momentum, int(plan.epochs))
        trained = [
            [swept.state[cells].astype(float) for _, _, cells in self._cells(number)]
            for number in range(len(self.networks))
        ]
        if self.is_delayed:
            for number, layers in enumerate(trained):
                layers.insert(0, self._first_layer(delayed, number))
        return trained

    def _zeros(self, *shape: int) -> np.ndarray:
        networks = () if self.step == LANES else (LANES,)
        return aligned((*shape, *networks), self.schedule.dtype)

    def _own(self, array: np.ndarray, number: int) -> np.ndarray:
        return array if self.step == LANES else array[..., number]

    def _rows(self) -> Rows:
        counts = np.zeros(LANES // self.step, np.intp)
        counts[: len(self.networks)] = [len(each.y) for each in self.networks]
        count = padded(counts.max() + 1, BLOCK if self.is_delayed else 1)
        inputs = self._zeros(count, padded(self.depths[0], self.step))
        targets, is_real = self._zeros(count, self.widths[-1]), self._zeros(count)
        for number, network in enumerate(self.networks):
            rows, columns = network.X.shape
            self._own(inputs, number)[:rows, : 1 + columns] = _with_ones(network.X)
            self._own(targets, number)[np.arange(rows), network.y] = 1
            self._own(is_real, number)[:rows] = 1
        return Rows(inputs.reshape(-1, *inputs.shape[2:]), targets, is_real, counts)

    def _offsets(self) -> np.ndarray:
        """Return where each layer's units start in the row of all, and its length."""
        # A layer's room ends with the next one's constant.
        rooms = [
            padded(max(width, depth), self.step) + self.step
            for width, depth in zip(self.widths, self.depths, strict=True)
        ]
        return np.r_[1, np.cumsum(rooms)]

    def _places(self) -> tuple[list[Place], int]:
        """Return the places of the swept layers, and their rows of state."""
        offsets, places, used = self._offsets(), [], 0
        for below, above in pairwise(range(self.is_delayed, len(self.sizes))):
            units, depth = self.sizes[above], self.depths[below]
            forward, used = used, used + math.ceil(units / self.step) * depth
            backward, apart = forward + 1, depth
            if self.step == LANES:
                backward, apart = used, math.ceil(depth / LANES)
                used += units * apart
            ends = offsets[below], offsets[above]
            places.append(Place(units, depth, *ends, forward, backward, apart))
        return places, used

    def _cells(self, number: int) -> Iterator[tuple[Place, np.ndarray, Any]]:
        """Yield a network's swept layers as they start, with their cells."""
        layers = self.networks[number].start[self.is_delayed :]
        for place, layer in zip(self._places()[0], layers, strict=True):
            vector, lane = np.divmod(np.arange(layer.shape[1]), self.step)
            rows = place.forward + vector * place.depth + np.arange(len(layer))[:, None]
            yield place, layer, (rows, lane + number)

    def _swept(self) -> Swept:
        offsets, (places, used) = self._offsets(), self._places()
        state = aligned((used, 2 * LANES), self.schedule.dtype)
        is_unit, activations = self._zeros(offsets[-1]), self._zeros(2, offsets[-1])
        activations[:, offsets[:-1] - 1] = 1
        for number, network in enumerate(self.networks):
            for offset, size in zip(offsets, network.sizes, strict=False):
                self._own(is_unit, number)[offset : offset + size] = 1
            for place, layer, cells in self._cells(number):
                state[cells] = layer
                if self.step == LANES:
                    vector, lane = np.divmod(np.arange(len(layer) - 1)[:, None], LANES)
                    units = place.backward + place.apart * np.arange(layer.shape[1])
                    state[units + vector, lane] = layer[1:]
        deltas = self._zeros(offsets[-1])
        return Swept(state, np.array(places), is_unit, activations, deltas)

    def _delayed(self) -> Delayed:
        """Return the first layer, or an empty one if it is swept."""
        momentum, count = self.schedule.momentum, len(self.rows.is_real)
        depth, width, reach = 0, 0, 0
        if self.is_delayed:
            depth, width, reach = self.depths[0], self.widths[1], self.schedule.reach
        weights, shares = self._zeros(depth, width), self._zeros(count, reach)
        for number, network in enumerate(self.networks if self.is_delayed else []):
            X, start = _with_ones(network.X), network.start[0]
            self._own(weights, number)[: len(start), : start.shape[1]] = start
            for place, lag in enumerate(range(reach, 0, -1)):
                products = np.einsum("ij,ij->i", X, np.roll(X, lag, axis=0))
                is_waiting = lag <= np.arange(len(X)) % BLOCK
                lacking = (is_waiting - momentum**lag) * products
                self._own(shares, number)[: len(X), place] = lacking
        sums, history = self._zeros(BLOCK, width), self._zeros(reach + count, width)
        gain = self.schedule.dtype(1 / (1 - momentum))
        return Delayed(weights, sums, shares, history, gain)

    def _first_layer(self, delayed: Delayed, number: int) -> np.ndarray:
        """Return a delayed layer, less the momentum that was still to come."""
        network, reach = self.networks[number], self.schedule.reach
        depth, units = network.start[0].shape
        lags = np.arange(reach, 0, -1)
        last = _with_ones(network.X[-lags % len(network.X)])
        deltas = self._own(delayed.history, number)[:reach, :units]
        to_come = last.T @ (self.schedule.momentum ** lags[:, None] * deltas)
        return self._own(delayed.weights, number)[:depth, :units] - to_come


def _with_ones(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])
