"""One pass over the bags, through the nodes' own pipelines: windows to a spool, and events to a diary."""

from __future__ import annotations

from collections.abc import Sequence
from math import hypot, inf
from typing import Any

from robo_ml.algorithms.learner import State
from robo_ml.errors import InputError
from robo_ml.messages import doors, obstacles, terrain
from robo_ml.messages.inputs import contact_input
from robo_ml.messages.wiring import Wiring
from robo_ml.perception.doors.results import AHEAD_ID, Belief, DoorNews
from robo_ml.perception.obstacles.results import Judged
from robo_ml.perception.obstacles.touch import TOUCH_LASTS
from robo_ml.perception.pipeline import Pipeline
from robo_ml.perception.samples import Contact, Odometry, Sample
from robo_ml.perception.store import StateStore
from robo_ml.perception.terrain.features import Sensor
from robo_ml.perception.terrain.pipeline import Reading
from robo_ml.perception.terrain.windows import Window
from robo_ml.replay.bags.locate import Location
from robo_ml.replay.playback import Playback
from robo_ml.replay.run import Job
from robo_ml.study.explore.events import DOOR_REACH, UNKNOWN, Diary
from robo_ml.study.explore.spool import Spool

FASTEST = 100.0  # m/s and rad/s: more is a fault
HARMLESS = "bumps", "map"  # problems of the nodes that change no event


class _Motion(Pipeline[Any]):
    """Passes on odometry and bumper readings."""

    def feed(self, sample: Sample) -> Sequence[Sample]:
        return (sample,) if isinstance(sample, Odometry | Contact) else ()

    def rewind(self) -> None:
        """It keeps nothing."""

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        """It learns nothing."""

    def figures(self) -> dict[str, float | int | str]:
        return {}


MOTION = Wiring(
    name="explore",
    node=obstacles.WIRING.node,
    settings=obstacles.WIRING.settings,
    pipeline=_Motion,
    inputs=lambda settings: [contact_input(settings)],
    topics=lambda _: (),
    outgoing=lambda _: (),
)


class Drive:
    """Each bag starts from the same state, so the order of the bags changes no event."""

    def __init__(self, spool: Spool, job: Job) -> None:
        self.spool, self.diary, self._job = spool, Diary(), job
        self.bags: list[tuple[str, float, str]] = []
        """Name, seconds and the topics used."""
        self.run_names: list[str] = []
        self.warnings: list[str] = []
        self.named_by_node = False
        """Whether the surfaces in the diary are those of the saved state."""
        self._sensors: dict[str, Sensor] = {}

    def read(self, bag: Location) -> None:
        job, wirings = self._job, [terrain.WINDOWS, MOTION, obstacles.WIRING, doors.WIRING]
        wirings += [terrain.WIRING] if job.state else []
        stores = {w.name: StateStore(job.state, w.name, read_only=True) for w in wirings} if job.state else {}
        playback = Playback(bag, wirings, job.params, overrides=job.overrides(), stores=stores)
        clock, first_run, sensors = playback.intake.clock, len(self.run_names), {}
        run = _Run(first_run, self.diary, playback)
        for wiring, result in playback:
            if first_run + clock.jumps != run.number:
                run.number, run.touched = first_run + clock.jumps, -inf
            if isinstance(result, Window):
                self.spool.add(run.number, result)
                sensors = result.sensors
            elif wiring is not terrain.WIRING:
                run.note(result)
            elif isinstance(result, Reading) and (result.label or result.cluster >= 0):
                self.diary.note_surface(run.number, result.stamp, result.label or f"cluster_{result.cluster}")
                self.named_by_node = True
        self.spool.flush()
        self.run_names += [bag.name] * (clock.jumps + 1)
        if "contact" in playback.found:
            self.diary.runs_with_bumper.update(range(first_run, len(self.run_names)))
        self._check_sensors(bag, sensors)
        self._account(bag, playback, [note for store in stores.values() for note in store.notes])

    def _check_sensors(self, bag: Location, sensors: dict[str, Sensor]) -> None:
        for stream, sensor in sensors.items():
            if stream != "odom" and not (first := self._sensors.setdefault(stream, sensor)).matches(sensor):
                raise InputError(
                    f"the {stream} in {bag.path} has {sensor}, and in an earlier bag {first}: "
                    "give bags from one set of sensors"
                )

    def _account(self, bag: Location, playback: Playback, notes: list[str]) -> None:
        self.bags.append((bag.name, playback.seconds, ", ".join(dict.fromkeys(playback.found.values()))))
        running = [s for s in playback.intake.stages if any(source.role in playback.found for source in s.sensors())]
        notes += [text for s in running for key, text in s.pipeline.past_problems.items() if key not in HARMLESS]
        notes += [f"no {role}: {why}" for role, why in playback.missing.items() if why != "not in the bag"]
        notes += [f"the bag is partial: {damage}" for damage in playback.damage]
        self.warnings += [f"{bag.name}: {note}" for note in dict.fromkeys(notes)]


class _Run:
    """Writes one bag's results into the diary."""

    def __init__(self, number: int, diary: Diary, playback: Playback) -> None:
        self.number, self.touched = number, -inf
        self._diary, self._frames = diary, playback.intake.frames
        self._doors: Any = next(stage.pipeline for stage in playback.intake.stages if stage.wiring is doors.WIRING)
        self._beliefs: dict[int, Belief] = {}

    def note(self, result: Any) -> None:
        second = self._diary.at(self.number, result.stamp)
        if isinstance(result, Odometry) and abs(result.speed) + abs(result.turn) < FASTEST:
            second.speeds += abs(result.speed)
            second.turns += abs(result.turn)
            second.speed_count += 1
        elif isinstance(result, Contact) and result.touching:
            second.bumped |= result.stamp - self.touched > TOUCH_LASTS
            self.touched = result.stamp
        elif isinstance(result, DoorNews):
            self._beliefs.update((belief.id, belief) for belief in result.changes)
        elif isinstance(result, Judged):
            if not result.passed_through:
                second.returns += result.returns - result.body_returns
                second.phantoms += result.removed - result.body_returns
            if second.door == UNKNOWN and result.stamp % 1 >= 0.5:
                second.door = self._nearest_door(result)

    def _nearest_door(self, judged: Judged) -> str:
        """With no pose, it is the door ahead, whose place is given from the robot."""
        building = self._doors.building
        pose = self._frames.lookup(building.frame, judged.scan.frame, judged.stamp) if building.frame else None
        x, y = (pose.x, pose.y) if pose else (0.0, 0.0)
        ids = [door.id for door in building.register.in_sight(x, y)] if pose else [AHEAD_ID]
        beliefs = [self._beliefs[door] for door in ids if door in self._beliefs]
        if not (pose or beliefs):
            return UNKNOWN
        places = ((b.span[0] + b.span[2], b.span[1] + b.span[3], b.state) for b in beliefs)
        near = [(hypot(x2 / 2 - x, y2 / 2 - y), state) for x2, y2, state in places if state in ("open", "closed")]
        return min([*near, (DOOR_REACH, "none")])[1]
