"""Where the robot has been: the terrain map of the frame that it is in, and the route by surface."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from math import dist, inf, isfinite

import numpy as np

from robo_ml.algorithms.learner import State
from robo_ml.perception.atlas import Atlas
from robo_ml.perception.frames import Frames
from robo_ml.perception.terrain.features import HOPS
from robo_ml.perception.terrain.ground import LONGEST_STEP, Ground, Mask, Point
from robo_ml.perception.terrain.settings import TerrainSettings
from robo_ml.perception.terrain.windows import Window

MASK_PERIOD = 10.0  # seconds between masks at least: Nav2 logs a warning for each
TRAIL_PERIOD = 2.0  # seconds between updates of the route
TRAIL_SPACING = 0.2  # metres between points of the route
STRIP_POINTS = 16
MOST_STRIPS = 512


@dataclass
class Strip:
    """A piece of the route on one surface. A later strip with the same number replaces it."""

    number: int
    frame: str
    cluster: int
    points: list[Point]


class Route:
    def __init__(self, settings: TerrainSettings, frames: Frames) -> None:
        self._frames, self._resolution = frames, settings.mask_resolution
        self.mapped = Ground(self._resolution)
        """In the map frame, and saved. What is measured in the odometry frame lasts only for this run."""
        self.atlas = Atlas(settings.map_name, lambda: self.mapped.state(), self._put)
        self.frame, self._localized = settings.map_frame, False
        self._sent: tuple[str, Mask] | None = None
        self._strips: deque[Strip] = deque(maxlen=MOST_STRIPS)
        self._updates = 0
        self.rewind()

    def rewind(self) -> None:
        self._local = Ground(self._resolution)
        self._path: deque[Point] = deque(maxlen=HOPS)
        self._fresh: dict[int, Strip] = {}
        self._mask_stamp = self._trail_stamp = -inf

    @property
    def ground(self) -> Ground:
        return self.mapped if self._localized or not self._path else self._local

    def follow(self, window: Window, cluster: int, settings: TerrainSettings) -> Point | None:
        """Put the window on the map and the route, and return the robot's position in `frame`."""
        frame, pose = settings.map_frame, self._frames.lookup(settings.map_frame, settings.base_frame, window.stamp)
        if pose is None and not self._localized:
            frame = settings.odom_frame
            pose = self._frames.lookup(frame, settings.base_frame, window.stamp)
        if pose is None:
            return None
        if frame != self.frame:
            self._path.clear()
        self.frame, self._localized, here = frame, frame == settings.map_frame, (pose.x, pose.y)
        self._path.append(here)
        frozen = settings.freeze and self._localized
        if window.steady and len(self._path) == HOPS and isfinite(window.roughness) and not frozen:
            self.ground.measure(self._path[0], self._path[1], window.roughness)  # the middle of the window
        if cluster >= 0:
            self._extend(here, cluster)
        return here

    def mask(self, stamp: float, settings: TerrainSettings) -> Mask | None:
        """A new mask, if one is due and differs from the last."""
        if stamp - self._mask_stamp < MASK_PERIOD:
            return None
        self._mask_stamp = stamp
        around = self._path[-1] if self._path else (0.0, 0.0)
        mask = self.ground.mask(around, settings.mask_roughness, settings.mask_max_cost)
        frame, last = self._sent or ("", mask)
        if frame == self.frame and last.origin == mask.origin and np.array_equal(last.costs, mask.costs):
            return None
        self._sent = self.frame, mask
        return mask

    def strips(self, stamp: float) -> list[Strip]:
        """The strips that changed, if an update is due, and one older one in turn, for viewers that came late."""
        if not self._fresh or stamp - self._trail_stamp < TRAIL_PERIOD:
            return []
        self._trail_stamp, self._updates = stamp, self._updates + 1
        older, fresh, self._fresh = self._strips[self._updates % len(self._strips)], self._fresh, {}
        return [strip for strip in ({older.number: older} | fresh).values() if len(strip.points) > 1]

    def _extend(self, here: Point, cluster: int) -> None:
        last = self._strips[-1] if self._strips else Strip(-1, "", -1, [here])
        step = dist(last.points[-1], here) if last.frame == self.frame else inf
        if step < TRAIL_SPACING:
            return
        if step > LONGEST_STEP or last.cluster != cluster or len(last.points) == STRIP_POINTS:
            joint = last.points[-1:] if step <= LONGEST_STEP else []
            self._strips.append(last := Strip((last.number + 1) % MOST_STRIPS, self.frame, cluster, joint))
        last.points.append(here)
        self._fresh[last.number] = last

    def _put(self, places: State | None) -> None:
        self.mapped = Ground(self._resolution) if places is None else Ground.from_state(places)
        self._mask_stamp = -inf
