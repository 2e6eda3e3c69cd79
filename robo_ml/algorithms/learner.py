"""The verbs that every online learner shares."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

State = dict[str, Any]
"""Plain data: values are NumPy arrays, JSON values, or lists and string-keyed dicts of those."""


class Learner(Protocol):
    """A model that learns from rows as they come, in bounded memory."""

    def predict(self, x: Any) -> Any:
        """Answer for `x`. Works before any learning, and never changes state."""

    def learn(self, x: Any, *args: Any, **kwargs: Any) -> Any:
        """Update from `x`. Rows that are not finite are skipped."""

    def state(self) -> State:
        """A copy of everything learned, schedules included."""

    def restore(self, state: State) -> None:
        """Continue from `state`. Raises ValueError, and changes nothing, if it does not fit."""


def stored_array(state: State, key: str, shape: tuple[int | None, ...], dtype: Any = np.float64) -> NDArray[Any]:
    """A fresh copy of a saved array, checked to be finite and of `shape` (None is any length).

    Compiled loops do not check bounds, so every restored array comes through here.
    """
    array = np.array(state[key], dtype=dtype, order="C")
    if array.ndim != len(shape) or any(want not in (None, have) for want, have in zip(shape, array.shape, strict=True)):
        raise ValueError(f"saved '{key}' has shape {array.shape}, not {shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"saved '{key}' is not finite")
    return array
