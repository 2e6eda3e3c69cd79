"""The transform buffer: where one frame was in another at a given time. It never waits."""

from __future__ import annotations

from bisect import bisect_right
from functools import lru_cache
from math import atan2, dist, hypot

from robo_ml.perception.pose import IDENTITY, Pose
from robo_ml.perception.samples import Contact, Odometry, Transform

MAX_FRAMES = 4096
MAX_DEPTH = 64
KEPT_POSES = 2048
MAX_AGE = 2.0  # seconds after which a moving frame's newest pose no longer counts
MAX_LEAD = 0.15  # seconds that a late pose is carried forward


class Link:
    """The recent poses of a frame in its parent."""

    __slots__ = ("parent", "poses", "stamps", "static")

    def __init__(self, parent: str, static: bool) -> None:
        self.parent, self.static = parent, static
        self.stamps: list[float] = []
        self.poses: list[Pose] = []

    def add(self, stamp: float, pose: Pose) -> None:
        stamps, poses = self.stamps, self.poses
        place = bisect_right(stamps, stamp)
        if place and stamps[place - 1] == stamp:
            poses[place - 1] = pose
            return
        stamps.insert(place, stamp)
        poses.insert(place, pose)
        if len(stamps) > 2 * KEPT_POSES:
            del stamps[:KEPT_POSES], poses[:KEPT_POSES]

    def at(self, stamp: float) -> Pose | None:
        stamps, poses = self.stamps, self.poses
        if self.static:
            return poses[0]
        place = bisect_right(stamps, stamp)
        if place == 0:
            return poses[0] if stamps[0] - stamp <= MAX_AGE else None
        since = stamp - stamps[place - 1]
        if since == 0:
            return poses[place - 1]
        if place < len(stamps):
            return poses[place - 1].towards(poses[place], since / (stamps[place] - stamps[place - 1]))
        return self._carried_on(since) if since <= MAX_AGE else None

    def _carried_on(self, late: float) -> Pose:
        """The newest pose, moved on at the recent speed, unless the last step was a jump."""
        if len(self.poses) < 3:
            return self.poses[-1]
        first, second, last = self.poses[-3:]
        if dist(second, last) > 3 * dist(first, second):
            return last
        span = self.stamps[-1] - self.stamps[-3]
        return first.towards(last, 1 + min(late, MAX_LEAD, 2 * span) / span)


class Frames:
    """Transforms from /tf, with odometry messages standing in where /tf lacks the link."""

    def __init__(self) -> None:
        self._links: dict[str, Link] = {}
        self._odometry: Link | None = None
        self._odometry_child = ""
        self._way = lru_cache(maxsize=64)(self._find_way)

    def add(self, sample: Transform) -> None:
        link = self._links.get(sample.child)
        if link is None and len(self._links) >= MAX_FRAMES:
            raise ValueError(f"there are more than the limit of {MAX_FRAMES} frames")
        if link is None or link.parent != sample.parent or link.static or sample.static:
            link = self._links[sample.child] = Link(sample.parent, sample.static)
            self._way.cache_clear()
        link.add(sample.stamp, sample.pose)

    def add_odometry(self, sample: Odometry) -> None:
        if sample.pose is None:
            return
        if self._odometry is None or (self._odometry.parent, self._odometry_child) != (sample.frame, sample.child):
            self._odometry, self._odometry_child = Link(sample.frame, static=False), sample.child
        self._odometry.add(sample.stamp, sample.pose)

    def clear(self) -> None:
        """Forget what moves. Static transforms are sent only once, so they stay."""
        self._links = {child: link for child, link in self._links.items() if link.static}
        self._odometry = None
        self._way.cache_clear()

    def lookup(self, target: str, source: str, stamp: float) -> Pose | None:
        """The pose of `source` in `target`, or None if they are not linked around that time."""
        pose = self._through_tree(target, source, stamp)
        if pose is not None or self._odometry is None:
            return pose
        outer = self._through_tree(target, self._odometry.parent, stamp)
        middle = self._odometry.at(stamp)
        inner = self._through_tree(self._odometry_child or source, source, stamp)
        return None if outer is None or middle is None or inner is None else outer @ middle @ inner

    def bearing(self, contact: Contact, base: str) -> float:
        """The direction of a contact from the base: that of the bumper's frame if it is known."""
        place = self.lookup(base, contact.frame, contact.stamp) if contact.frame else None
        if place is None:
            return contact.bearing
        return atan2(place.y, place.x) if hypot(place.x, place.y) > 0.01 else place.yaw + contact.bearing

    def _through_tree(self, target: str, source: str, stamp: float) -> Pose | None:
        if (way := self._way(target, source)) is None:
            return None
        inner = _chain(way[0], stamp)
        if inner is None or not way[1]:
            return inner
        outer = _chain(way[1], stamp)
        return outer and outer.inverse() @ inner

    def _find_way(self, target: str, source: str) -> tuple[list[Link], list[Link]] | None:
        """The links from `source`, and those from `target`, up to the frame where they meet."""
        up, down = self._ancestors(source), self._ancestors(target)
        common = next((frame for frame in up if frame in down), None)
        if common is None:
            return None
        inner, outer = ([self._links[child] for child in line[: line.index(common)]] for line in (up, down))
        return inner, outer

    def _ancestors(self, frame: str) -> list[str]:
        line = [frame]
        while (link := self._links.get(line[-1])) and len(line) < MAX_DEPTH:
            line.append(link.parent)
        return line


def _chain(links: list[Link], stamp: float) -> Pose | None:
    pose = IDENTITY
    for link in links:
        step = link.at(stamp)
        if step is None:
            return None
        pose = step @ pose
    return pose
