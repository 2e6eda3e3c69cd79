"""Put a model into a state folder, or take it out, and leave all else there as it is."""

from __future__ import annotations

from robo_ml.algorithms.learner import State
from robo_ml.messages.terrain import WIRING
from robo_ml.perception.frames import Frames
from robo_ml.perception.statefile import read_state
from robo_ml.perception.store import StateStore
from robo_ml.perception.terrain.model import TrainedModel


def install(store: StateStore, model: TrainedModel | None) -> str | None:
    """Returns the method of the model that was there before, if any."""
    state = _saved(store)
    before = state.get("model")
    if model or before:
        store.write(state | {"model": model.state() if model else None})
    return str(before.get("method", "a model")) if isinstance(before, dict) else None


def _saved(store: StateStore) -> State:
    """The file as it is: a pipeline with other settings than it was saved with might drop some of it."""
    try:
        return read_state(store.current)
    except Exception:  # absent or damaged: the store sets it aside, and falls back on the save before it
        fresh = store.load(lambda: WIRING.pipeline(WIRING.settings(), Frames()))
        return fresh.state()
