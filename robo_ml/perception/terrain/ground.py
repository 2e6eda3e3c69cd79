"""The terrain map: the roughness measured in each cell that the robot drove over, in bounded memory."""

from __future__ import annotations

from math import ceil, dist, floor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robo_ml.algorithms.learner import State, stored_array

TILE = 32  # cells a side
MOST_TILES = 1024  # beyond this, the tile visited longest ago is dropped
MASK_REACH = 16  # tiles on each side of the robot that a mask covers
LONGEST_STEP = 5.0  # metres between two windows beyond which the pose has jumped
BLEND = 0.3  # weight of a new measurement in a cell that has one
COST_STEP = 5  # costs are rounded to this, so that noise does not count as change
UNSEEN = -1

Point = tuple[float, float]


class Mask(NamedTuple):
    origin: Point
    resolution: float
    costs: NDArray[np.int8]
    """Indexed [y, x]; -1 where the robot has not been."""


class Ground:
    def __init__(self, resolution: float) -> None:
        self.resolution = resolution
        self.tiles: dict[tuple[int, int], NDArray[np.float32]] = {}

    def measure(self, start: Point, end: Point, roughness: float) -> None:
        """Blend `roughness` into the cells from `start` to `end`."""
        length = dist(start, end)
        if length > LONGEST_STEP:
            start, length = end, 0.0
        steps = max(1, ceil(2 * length / self.resolution))
        line = (complex(*start) + (complex(*end) - complex(*start)) * (step + 1) / steps for step in range(steps))
        for x, y in dict.fromkeys((floor(p.real / self.resolution), floor(p.imag / self.resolution)) for p in line):
            key = x // TILE, y // TILE
            tile = self.tiles.pop(key, None)
            self.tiles[key] = tile = np.full((TILE, TILE), UNSEEN, np.float32) if tile is None else tile
            old = tile[y % TILE, x % TILE]
            tile[y % TILE, x % TILE] = roughness if old < 0 else old + BLEND * (roughness - old)
        while len(self.tiles) > MOST_TILES:
            del self.tiles[next(iter(self.tiles))]

    def mask(self, around: Point, full_roughness: float, most_cost: int) -> Mask:
        """The cost of the ground near `around`: in proportion to roughness, up to `most_cost`."""
        side = TILE * self.resolution
        here = around[0] // side, around[1] // side
        near = [key for key in self.tiles if max(abs(key[0] - here[0]), abs(key[1] - here[1])) <= MASK_REACH]
        if not near:
            return Mask((0.0, 0.0), self.resolution, np.full((1, 1), UNSEEN, np.int8))
        (left, bottom), (right, top) = np.min(near, axis=0).tolist(), np.max(near, axis=0).tolist()
        rough = np.array([self.tiles[key] for key in near])
        steps = np.rint(rough * (most_cost / full_roughness / COST_STEP))
        tiles = np.where(rough < 0, UNSEEN, np.clip(steps * COST_STEP, 1, most_cost))  # 0 would free unknown cells
        costs = np.full((top - bottom + 1, TILE, right - left + 1, TILE), UNSEEN, np.int8)
        for (x, y), tile in zip(near, tiles, strict=True):
            costs[y - bottom, :, x - left] = tile
        return Mask((left * side, bottom * side), self.resolution, costs.reshape(len(costs) * TILE, -1))

    def state(self) -> State:
        return {
            "resolution": self.resolution,
            "keys": np.array(list(self.tiles), np.int64).reshape(-1, 2),
            "tiles": np.array(list(self.tiles.values()), np.float32).reshape(-1, TILE, TILE),
        }

    @staticmethod
    def from_state(state: State) -> Ground:
        """A saved map keeps the resolution that it was made with."""
        keys = stored_array(state, "keys", (None, 2), np.int64)
        ground = Ground(float(state["resolution"]))
        if not 1e-3 < ground.resolution < 1e3:
            raise ValueError("saved 'resolution' is out of range")
        tiles = stored_array(state, "tiles", (len(keys), TILE, TILE), np.float32)
        ground.tiles = {(x, y): tile.copy() for (x, y), tile in zip(keys.tolist(), tiles, strict=True)}
        return ground
