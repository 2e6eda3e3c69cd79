"""The smallest pipeline, for tests of what all pipelines share."""

import numpy as np

from robo_ml.perception.frames import Frames
from robo_ml.perception.pipeline import Pipeline
from robo_ml.perception.settings import Settings


class Tally(Pipeline):
    """Counts its samples and hands them back."""

    def __init__(self, settings=None, frames=None):
        super().__init__(settings or Settings(), frames or Frames())
        self.count, self.rewinds = 0, 0

    def feed(self, sample):
        self.count += 1
        return [sample]

    def rewind(self):
        self.rewinds += 1

    def state(self):
        return {"count": self.count, "copies": np.full(20_000, self.count)}

    def restore(self, state):
        self.count = state["count"]
        if not (state["copies"] == self.count).all():
            raise ValueError("the copies differ")

    def figures(self):
        return {"count": self.count}


def tally(count):
    pipeline = Tally()
    pipeline.count = count
    return pipeline
