"""The door pipeline: place each scan, update the doors in sight, look for new ones, and tell what changed."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, isfinite

from robo_ml.algorithms.learner import State
from robo_ml.perception.doors.ahead import PERIOD as AHEAD_PERIOD
from robo_ml.perception.doors.ahead import Ahead, table_of
from robo_ml.perception.doors.building import Building
from robo_ml.perception.doors.bulletin import differs, dropped
from robo_ml.perception.doors.door import Door
from robo_ml.perception.doors.register import MAX_DOORS
from robo_ml.perception.doors.results import Belief, DoorNews
from robo_ml.perception.doors.sensor import HitRates, look
from robo_ml.perception.doors.settings import DoorSettings
from robo_ml.perception.doors.sweep import Sweep, lay
from robo_ml.perception.doors.track import Track
from robo_ml.perception.frames import Frames
from robo_ml.perception.pipeline import Pipeline
from robo_ml.perception.pose import IDENTITY, Pose
from robo_ml.perception.samples import Contact, MapSeen, Odometry, Sample, Scan, Transform

PERIOD = 0.145  # seconds: scans that come sooner are skipped
SILENCE = 0.6  # seconds without a scan after which poses drive the beliefs and the mask
PATIENCE = 1.0  # seconds without a pose before the door ahead is judged instead
MOUNT_PERIOD = 1.0  # seconds between looks at where the lidar is on the robot
PICTURE_TRAVEL = 0.3  # metres between sweeps that are given out for drawing


class DoorPipeline(Pipeline[DoorSettings]):
    def __init__(self, settings: DoorSettings, frames: Frames) -> None:
        super().__init__(settings, frames)
        self.building = Building(settings)
        self.rates = HitRates()
        self._track = Track(frames)
        self._frozen: State | None = None
        self._lidar = ""
        self._start_clocks()

    def feed(self, sample: Sample) -> Sequence[DoorNews]:
        if self.settings.freeze != (self._frozen is not None):
            self._frozen = self._learned() if self.settings.freeze else None
        if isinstance(sample, Scan):
            return self._scan(sample) if sample.stamp - self._scanned >= PERIOD else ()
        if isinstance(sample, Contact):
            return self._step(sample.stamp, contact=sample) if sample.touching else ()
        if isinstance(sample, MapSeen):
            self.building.atlas.see(sample.cells)
        elif sample.stamp - self._stepped >= PERIOD and sample.stamp - self._scanned > SILENCE and self._moves(sample):
            return self._step(sample.stamp)
        return ()

    def rewind(self) -> None:
        self.building.rewind()
        self._track.restart()
        self._start_clocks()

    def state(self) -> State:
        return self._learned() if self._frozen is None else dict(self._frozen)

    def restore(self, state: State) -> None:
        self.rates.restore(state["hit_rates"])
        self._lidar = str(state["lidar"])
        self.building.restore(state)

    def figures(self) -> dict[str, float | int | str]:
        listed, known = len(self.building.listed), len(self.building.register.doors)
        return {
            "frame": self.building.frame or "none",
            "listed doors": listed,
            "discovered doors": known - listed,
            "hit rate when closed": self.rates.agreement(False),
            "hit rate when open": self.rates.agreement(True),
        }

    def _start_clocks(self) -> None:
        self._stepped = self._scanned = self._pictured = self._mounted = -inf
        self._base = IDENTITY
        self._lost_since: float | None = None
        self._ahead: Ahead | None = None
        self._told_ahead: Belief | None = None

    def _learned(self) -> State:
        return {"lidar": self._lidar, "hit_rates": self.rates.state(), **self.building.state()}

    def _moves(self, sample: Sample) -> bool:
        """Whether this is the robot's own motion. A localizer's transforms are dated ahead, so they tell no time."""
        if isinstance(sample, Transform):
            return not sample.static and sample.parent == self.settings.odom_frame
        return isinstance(sample, Odometry)

    def _scan(self, scan: Scan) -> Sequence[DoorNews]:
        self.report("scan", flaw := scan.flaw())
        if flaw:
            return self._step(scan.stamp) if scan.stamp - self._stepped >= PERIOD else ()
        if self._scanned == -inf and scan.frame != self._lidar:
            if self._lidar:  # the doors belong to the map, so they stay
                self.rates, self.foreign = HitRates(), f"its hit rates are of the lidar '{self._lidar}'"
            self._lidar = scan.frame
        self._scanned = scan.stamp
        return self._step(scan.stamp, scan)

    def _step(self, stamp: float, scan: Scan | None = None, contact: Contact | None = None) -> Sequence[DoorNews]:
        building, settings = self.building, self.settings
        stamp = self._stepped = max(stamp, self._stepped)
        robot, lidar = self._locate(stamp, scan)
        news = DoorNews(stamp, building.frame or settings.map_frame)
        touched: list[Door] = []
        if robot is not None:
            touched += self._feel(stamp, robot, contact)
            if scan and lidar and (sweep := self._lay(scan, lidar, building.frame)):
                touched += self._see(news, sweep)
        for door in touched:
            if door in building.register:
                building.register.changed(door)
            else:
                building.keepout.release(door)
        if building.frame:
            building.bulletin.write(news, dict.fromkeys(touched))
        news.mask = building.keepout.update(stamp, robot and (robot.x, robot.y), touched, settings)
        self.report("map", building.unsaved())
        self.report("full", f"the limit of {MAX_DOORS} doors is reached" if building.full else None)
        results = [news] if news.changes or news.table or news.markers or news.mask or news.sweep else []
        return results + self._look_ahead(stamp, scan, lidar is not None) if scan else results

    def _locate(self, stamp: float, scan: Scan | None) -> tuple[Pose | None, Pose | None]:
        """The poses of the robot and of the lidar in the doors' frame."""
        building, settings, lookup = self.building, self.settings, self.frames.lookup
        source, when = (scan.frame, scan.stamp) if scan else (settings.base_frame, stamp)
        if building.unplaced:
            building.settle(next((f for f in (settings.map_frame, settings.odom_frame) if lookup(f, source, when)), ""))
        pose = lookup(building.frame, source, when) if building.frame else None
        if pose is None or not isfinite(sum(pose)):
            return None, None
        if scan is None:
            return pose, None
        if stamp - self._mounted > MOUNT_PERIOD:
            self._base, self._mounted = lookup(source, settings.base_frame, when) or IDENTITY, stamp
        return pose @ self._base, pose

    def _lay(self, scan: Scan, start: Pose, frame: str) -> Sweep | None:
        duration = scan.time_step * len(scan.ranges)
        end = self.frames.lookup(frame, scan.frame, scan.stamp + duration) if 0.01 < abs(duration) < 1 else None
        sweep = lay(scan, start, end or start)
        self.report(
            "tilt", None if sweep else f"the lidar's frame '{scan.frame}' is far from level: check its transform"
        )
        return sweep

    def _feel(self, stamp: float, robot: Pose, contact: Contact | None) -> list[Door]:
        """Driving through a doorway opens it, and a bump closes it."""
        building, settings, track = self.building, self.settings, self._track
        if not track.move(stamp, robot, building.frame, settings.odom_frame) and building.discovery:
            building.discovery.restart()
        bearing = self.frames.bearing(contact, settings.base_frame) if contact else inf
        felt = []
        for door in building.register.in_sight(robot.x, robot.y):
            if isfinite(bearing) and track.ran_into(door, bearing, settings.robot_radius):
                door.bump(stamp, track.travel, settings.bump_hold, not settings.freeze)
            elif track.went_through(door):
                door.pass_through(stamp, track.travel, not settings.freeze)
            else:
                continue
            felt.append(door)
        return felt

    def _see(self, news: DoorNews, sweep: Sweep) -> list[Door]:
        discovery, settings, travel = self.building.discovery, self.settings, self._track.travel
        seen = []
        if discovery and discovery.due(news.stamp, travel):
            seen = discovery.add(news.stamp, travel, sweep, settings)
        for door in self.building.register.in_sight(sweep.x, sweep.y):
            if sighting := look(sweep, door.span, settings.min_clear_width):
                door.see(news.stamp, travel, sighting, self.rates, not settings.freeze)
                seen.append(door)
        if travel - self._pictured >= PICTURE_TRAVEL:
            news.sweep, self._pictured = sweep, travel
        return seen

    def _look_ahead(self, stamp: float, scan: Scan, located: bool) -> list[DoorNews]:
        if located:
            self.report("pose", None)
            told, self._lost_since, self._ahead, self._told_ahead = self._told_ahead, None, None, None
            if told is None:
                return []
            return [DoorNews(stamp, self.settings.base_frame, [dropped(told)], [dropped(told)])]
        self._lost_since = stamp if self._lost_since is None else self._lost_since
        if stamp - self._lost_since < PATIENCE:
            return []
        wanted = self.building.frame or f"{self.settings.map_frame}' or '{self.settings.odom_frame}"
        self.report("pose", f"no transform links '{scan.frame}' to '{wanted}', so only the door ahead is judged")
        self._ahead = self._ahead or Ahead()
        mount = self.frames.lookup(self.settings.base_frame, scan.frame, scan.stamp)
        if stamp - self._ahead.stamp < AHEAD_PERIOD or not (sweep := lay(scan, mount or IDENTITY, mount or IDENTITY)):
            return []
        news = DoorNews(stamp, self.settings.base_frame if mount else scan.frame)
        told, now = self._told_ahead, self._ahead.see(stamp, sweep, self.settings)
        if differs(told and told._replace(span=now.span), now):
            news.changes, self._told_ahead = [now], now
            news.events = [now] if now.state != (told.state if told else "unknown") else []
        if not self.building.frame:
            news.table, news.markers = lambda: table_of(now), (lambda: [now]) if news.changes else None
        return [news]
