"""The terrain pipeline: vibration and touch in; the surface underfoot, its name and a map of roughness out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, nan

from robo_ml.algorithms.learner import State
from robo_ml.errors import InputError
from robo_ml.perception.atlas import UNKNOWN_MAP
from robo_ml.perception.frames import Frames
from robo_ml.perception.pipeline import Pipeline
from robo_ml.perception.samples import MapSeen, Sample
from robo_ml.perception.terrain.advice import Advice
from robo_ml.perception.terrain.features import HOPS
from robo_ml.perception.terrain.ground import Mask, Point
from robo_ml.perception.terrain.limits import Limit
from robo_ml.perception.terrain.model import Answer, TrainedModel
from robo_ml.perception.terrain.route import Route, Strip
from robo_ml.perception.terrain.sensors import KnownSensors
from robo_ml.perception.terrain.settings import MOST_CLUSTERS, TerrainSettings
from robo_ml.perception.terrain.surfaces import NOVEL, Surfaces, Underfoot
from robo_ml.perception.terrain.windows import Window, Windows

LONGEST_NAME = 100  # characters
NAME_WAIT = 10.0  # seconds for which a name waits for a new surface to get its cluster
NO_ANSWER = Answer("", nan, nan)


@dataclass(slots=True)
class Naming(Sample):
    """The user's name for the surface underfoot."""

    text: str


@dataclass(slots=True)
class Reading:
    stamp: float
    cluster: int
    """-1 while there is none."""
    confidence: float
    novelty: float
    """The SOM's quantization error, scaled so that familiar ground stays under about 1."""
    unit: int
    label: str
    """The trained model's answer, or else the cluster's name."""
    estimate: float
    roughness: float
    frame: str
    position: Point | None
    window: Window
    new_label: bool
    mask: Mask | None
    strips: list[Strip]


def clean_name(text: str) -> str:
    name = " ".join(text.split())
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"a surface's name must be printable text of at most {LONGEST_NAME} characters")
    return name


class WindowPipeline(Pipeline[TerrainSettings]):
    """Only the windows and their features, for `train` and `explore`."""

    def __init__(self, settings: TerrainSettings, frames: Frames) -> None:
        super().__init__(settings, frames)
        self._windows = Windows()

    def feed(self, sample: Sample) -> Sequence[Window]:
        return self._windows.feed(sample)

    def rewind(self) -> None:
        self._windows.rewind()

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        """It learns nothing."""

    def figures(self) -> dict[str, float | int | str]:
        return {}


class TerrainPipeline(Pipeline[TerrainSettings]):
    def __init__(self, settings: TerrainSettings, frames: Frames) -> None:
        super().__init__(settings, frames)
        self.surfaces, self.route = Surfaces(), Route(settings, frames)
        self.model: TrainedModel | None = None
        self.advice = Advice(self)
        self._windows, self._sensors = Windows(), KnownSensors()
        self._underfoot, self._answer = Underfoot(), NO_ANSWER
        self._label: str | None = None
        self._naming: Naming | None = None
        self._unfit: list[int] = []
        """Clusters that the waiting name cannot mean."""
        self._stamp = -inf

    def feed(self, sample: Sample) -> Sequence[Reading | Limit]:
        for window in self._windows.feed(sample):
            reading = self._read(window)
            return [reading, *self.advice.advise(window.stamp, reading.cluster, window.speed, window.roughness)]
        if type(sample) is Limit:
            return self.advice.hear(sample)
        if type(sample) is Naming:
            self._naming, self._unfit = Naming(self._stamp, sample.text), []
            self._apply_name()
        elif type(sample) is MapSeen:
            self.route.atlas.see(sample.cells)
        elif self.surfaces.job and not self.settings.freeze:
            self.surfaces.work()
        return ()

    def name(self, cluster: int, text: str) -> None:
        """Name a cluster for good. Empty text takes its name away."""
        if cluster not in (ids := self.surfaces.ids):
            raise InputError(f"there is no cluster {cluster}: the clusters are {', '.join(map(str, ids)) or 'none'}")
        self.surfaces.name(cluster, clean_name(text))

    def adopt(self, count: int) -> None:
        """Keep exactly `count` clusters from now on, or find their number again if it is 0."""
        if not 0 <= count <= MOST_CLUSTERS:
            raise InputError(f"the number of clusters must be from 1 to {MOST_CLUSTERS}, or 0 for automatic")
        self.surfaces.count = count
        if self.surfaces.clusters:
            self.surfaces.start_refit(self.settings.max_clusters)
            while self.surfaces.job:
                self.surfaces.work()

    def farewell(self) -> Sequence[Limit]:
        return self.advice.farewell()

    def rewind(self) -> None:
        self._naming, self._stamp = None, -inf
        for part in (self._windows, self.surfaces, self.route, self.model, self.advice):
            if part is not None:
                part.rewind()

    def state(self) -> State:
        return {
            "sensors": self._sensors.state(),
            "surfaces": self.surfaces.state(),
            "atlas": self.route.atlas.state(),
            "advice": self.advice.state(),
            "model": self.model.state() if self.model else None,
        }

    def restore(self, state: State) -> None:
        self._sensors.restore(state["sensors"])
        self.surfaces.restore(state["surfaces"])
        self.route.atlas.restore(state["atlas"])
        self.advice.restore(state["advice"])
        self.model = TrainedModel.from_state(state["model"]) if state["model"] else None

    def figures(self) -> dict[str, float | int | str]:
        own = {"clusters": len(self.surfaces.ids), **self._underfoot._asdict(), "label": self._label or ""}
        return own | self.advice.figures()

    def _read(self, window: Window) -> Reading:
        settings, route, self._stamp = self.settings, self.route, window.stamp
        if window.moving:
            self._recognise(window)
        if self._naming:
            self._apply_name()
        cluster = self._underfoot.cluster
        label = self._answer.label or self.surfaces.names.get(cluster, "")
        new_label, self._label = label != self._label, label
        position = route.follow(window, cluster, settings)
        self.report("map", UNKNOWN_MAP if route.mapped.tiles and not route.atlas.known else None)
        return Reading(
            window.stamp,
            **self._underfoot._asdict(),
            label=label,
            estimate=self._answer.estimate,
            roughness=window.roughness,
            frame=route.frame,
            position=position,
            window=window,
            new_label=new_label,
            mask=route.mask(window.stamp, settings),
            strips=route.strips(window.stamp),
        )

    def _recognise(self, window: Window) -> None:
        learning = not self.settings.freeze
        mismatch = self._sensors.mismatch(window.sensors, learning)
        if mismatch and self._sensors.foreign and learning:
            self.foreign, self.surfaces, self._sensors = mismatch, Surfaces(), KnownSensors()
            self.advice.forget()
            mismatch = self._sensors.mismatch(window.sensors, learning)
        self.report("sensors", mismatch and f"{mismatch}: restore that sensor, or use another state folder")
        self._underfoot = (None if mismatch else self.surfaces.step(window, self.settings)) or Underfoot()
        silent = " and ".join(self.surfaces.silent)
        self.report("silent", f"{silent} is silent or dead, so learning waits: check its driver" if silent else None)
        if self.model:
            self._answer = self.model.answer(window) or NO_ANSWER
            self.report("model", self.model.problem)

    def _apply_name(self) -> None:
        """Name what is underfoot. Ground that is new has no cluster yet, so its name waits for one."""
        assert self._naming
        cluster, known = self._underfoot.cluster, self.surfaces.ids
        if self._naming.stamp == -inf:
            self._naming.stamp = self._stamp
        if self.surfaces.novel_run > HOPS + 1:  # too long for the seam between two known floors
            self._unfit = self._unfit or known
        unsettled = self._underfoot.novelty > NOVEL or cluster not in known
        if unsettled and not self.settings.freeze and not self._stamp - self._naming.stamp > NAME_WAIT:
            return
        try:
            if self.settings.freeze:
                raise InputError("freeze is on")
            if unsettled or cluster in self._unfit:
                raise InputError("that ground had no cluster yet, so drive on it and send the name again")
            self.name(cluster, self._naming.text)
            self.report("name", None)
        except InputError as error:
            self.report("name", f"a name was not taken: {error}")
        self._naming = None
