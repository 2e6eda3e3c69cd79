"""Networks on raw samples. PyTorch trains them; they are deployed, like every other model, as NumPy steps."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from torch import Tensor, nn

from robo_ml.algorithms.deployed.layers import Affine, Apply, Standardize
from robo_ml.algorithms.deployed.sequences import RAW_LENGTH, Average, Convolve, Recur
from robo_ml.algorithms.deployed.step import Chain, Rows, Step
from robo_ml.algorithms.offline.preparation import mean_and_scale

BATCH = 64  # windows
FRAME = 4  # samples that the recurrent network takes at each step


def _plain(tensor: Tensor) -> Rows:
    return tensor.detach().double().numpy()


class RawNetwork(ClassifierMixin, BaseEstimator, ABC):
    """A row holds `length` samples of every channel. The gradient's norm is clipped to `clip` at each step."""

    def __init__(
        self, units: int = 32, epochs: int = 15, rate: float = 0.01, clip: float = 1.0, length: int = RAW_LENGTH
    ) -> None:
        self.units, self.epochs, self.rate, self.clip, self.length = units, epochs, rate, clip, length

    @abstractmethod
    def _make_body(self, channels: int) -> Any: ...

    @abstractmethod
    def _summarize(self, samples: Tensor) -> Tensor:
        """Windows by samples by channels in; windows by units out."""

    @abstractmethod
    def _deployed_body(self) -> list[Step]:
        """Steps that end in a sequence of `units` channels."""

    def fit(self, x: ArrayLike, y: ArrayLike) -> RawNetwork:
        rows = np.asarray(x, np.float64)
        self.classes_, truth = np.unique(y, return_inverse=True)
        mean, scale = mean_and_scale(rows.reshape(len(rows) * self.length, -1))
        self.scaler_ = Standardize(np.tile(mean, self.length), np.tile(scale, self.length))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.body_, self.head_ = self._make_body(len(mean)), nn.Linear(self.units, len(self.classes_))
            self._descend(self._samples(rows), torch.from_numpy(truth))
        return self

    def predict_proba(self, x: ArrayLike) -> Rows:
        with torch.no_grad():
            return _plain(self.head_(self._summarize(self._samples(np.asarray(x, np.float64)))).softmax(dim=1))

    def predict(self, x: ArrayLike) -> NDArray[Any]:
        return self.classes_[self.predict_proba(x).argmax(axis=1)]

    def deployed(self) -> Step:
        body, head = self._deployed_body(), Affine(_plain(self.head_.weight).T, _plain(self.head_.bias))
        average = Average(body[-1].outputs // self.units, self.units)
        return Chain([self.scaler_, *body, average, head, Apply("softmax", head.outputs)])

    def _samples(self, rows: Rows) -> Tensor:
        return torch.from_numpy(self.scaler_(rows)).float().reshape(len(rows), self.length, -1)

    def _descend(self, samples: Tensor, truth: Tensor) -> None:
        weights = [*self.body_.parameters(), *self.head_.parameters()]
        optimizer = torch.optim.AdamW(weights, self.rate)
        batches = [batch for _ in range(self.epochs) for batch in torch.randperm(len(samples)).split(BATCH)]
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, len(batches))
        for batch in batches:
            optimizer.zero_grad()
            nn.functional.cross_entropy(self.head_(self._summarize(samples[batch])), truth[batch]).backward()
            nn.utils.clip_grad_norm_(weights, self.clip)
            optimizer.step()
            schedule.step()


class ConvolutionalNetwork(RawNetwork):
    """Three strided 1D convolutions, averaged over the window."""

    def _make_body(self, channels: int) -> Any:
        shapes = (channels, 7), (self.units, 5), (self.units, 3)
        return nn.ModuleList(nn.Conv1d(inputs, self.units, taps, stride=2) for inputs, taps in shapes)

    def _summarize(self, samples: Tensor) -> Tensor:
        signal = samples.transpose(1, 2)
        for layer in self.body_:
            signal = layer(signal).relu()
        return signal.mean(dim=2)

    def _deployed_body(self) -> list[Step]:
        steps: list[Step] = []
        length = self.length
        for layer in self.body_:
            step = Convolve(length, _plain(layer.weight).transpose(1, 2, 0), _plain(layer.bias), layer.stride[0])
            steps += [step, Apply("relu", step.outputs)]
            length = step.outputs // self.units
        return steps


class RecurrentNetwork(RawNetwork):
    """A gated recurrent unit, whose states are averaged over the window."""

    def _make_body(self, channels: int) -> Any:
        return nn.GRU(FRAME * channels, self.units, batch_first=True)

    def _summarize(self, samples: Tensor) -> Tensor:
        return self.body_(samples.reshape(len(samples), self.length // FRAME, -1))[0].mean(dim=1)

    def _deployed_body(self) -> list[Step]:
        from_input, from_state, input_bias, state_bias = map(_plain, self.body_.all_weights[0])
        return [Recur(self.length // FRAME, from_input.T, input_bias, from_state.T, state_bias)]
