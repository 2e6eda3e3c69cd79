"""The steps of networks on raw samples. A row holds a whole window: all channels of one sample, then the next."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from robo_ml.algorithms.deployed.layers import sigmoid
from robo_ml.algorithms.deployed.step import CALL, ELEMENT, PRODUCT, Rows, Step, require

RAW_LENGTH = 160  # samples to which every stream of a window is resampled


@dataclass(eq=False)
class _Sequence(Step):
    length: int
    """Samples in a row."""

    def _samples(self, x: Rows) -> Rows:
        return x.reshape(len(x), self.length, -1)


@dataclass(eq=False)
class Convolve(_Sequence):
    """A 1D convolution without padding."""

    weights: Rows
    """Channels by taps by filters."""
    bias: Rows
    stride: int

    def _check(self) -> tuple[int, int, float]:
        channels, taps, filters = self._array("weights", None, None, None).shape
        self._array("bias", filters)
        require(self.stride >= 1 and 1 <= taps <= self.length, "a convolution does not fit its window")
        places = (self.length - taps) // self.stride + 1
        return self.length * channels, places * filters, 15 * CALL + PRODUCT * places * self.weights.size

    def __call__(self, x: Rows) -> Rows:
        patches = sliding_window_view(self._samples(x), self.weights.shape[1], axis=1)[:, :: self.stride]
        return (np.tensordot(patches, self.weights, 2) + self.bias).reshape(len(x), -1)


@dataclass(eq=False)
class Average(_Sequence):
    """Each channel's mean over the window."""

    channels: int

    def _check(self) -> tuple[int, int, float]:
        return self.length * self.channels, self.channels, 3 * CALL + ELEMENT * self.length

    def __call__(self, x: Rows) -> Rows:
        return self._samples(x).mean(axis=1)


@dataclass(eq=False)
class Recur(_Sequence):
    """A gated recurrent unit's state after each sample. Columns are the reset gate, the update gate and the news."""

    from_input: Rows
    input_bias: Rows
    from_state: Rows
    state_bias: Rows

    def _check(self) -> tuple[int, int, float]:
        units = len(self.from_state)
        self._array("from_state", units, 3 * units)
        channels = len(self._array("from_input", None, 3 * units))
        self._array("input_bias", 3 * units)
        self._array("state_bias", 3 * units)
        per_sample = 10 * CALL + 3 * units * (PRODUCT * (channels + units) + ELEMENT)
        return self.length * channels, self.length * units, self.length * per_sample

    def __call__(self, x: Rows) -> Rows:
        units = len(self.from_state)
        driven = self._samples(x) @ self.from_input + self.input_bias
        state, states = np.zeros((len(x), units)), np.empty((len(x), self.length, units))
        for place in range(self.length):
            drive, echo = driven[:, place], state @ self.from_state + self.state_bias
            gates = sigmoid(drive[:, :-units] + echo[:, :-units])
            news = np.tanh(drive[:, -units:] + gates[:, :units] * echo[:, -units:])
            states[:, place] = state = news + gates[:, units:] * (state - news)
        return states.reshape(len(x), -1)
