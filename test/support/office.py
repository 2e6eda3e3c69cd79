"""A corridor with one doorway, and a robot whose samples go straight into the door pipeline."""

from dataclasses import replace

import numpy as np

from robo_ml.demo.lidar import LIDARS
from robo_ml.demo.scene import Scene, box
from robo_ml.perception.doors.doorfile import Listing, format_doors
from robo_ml.perception.doors.pipeline import DoorPipeline
from robo_ml.perception.doors.settings import DoorSettings
from robo_ml.perception.frames import Frames
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Contact, Transform

UP = np.pi / 2
DOOR, SOLID = (-0.45, 1.0, 0.45, 1.0), (2.55, 1.0, 3.45, 1.0)
"""The doorway, and a stretch of the same wall. The corridor runs along y = 0, and the room is above it."""
NEAR_WALL = [(-3 + 2.4j, 3 + 2.4j)]
"""Something behind the door within the range of every lidar."""


def office(degrees=90, width=0.9, extra=(), posts=()):
    """The leaf hangs on the left jamb and is open by `degrees`, into the room. None leaves it out."""
    half, hinge = width / 2, complex(-width / 2, 1)
    walls = [*box(2j, 16, 6), *box(complex(-4 - half / 2, 1), 8 - half, 0.12)]
    walls += box(complex(4 + half / 2, 1), 8 - half, 0.12)
    leaf = [] if degrees is None else [(hinge, hinge + width * np.exp(1j * np.radians(degrees)))]
    return Scene([*walls, *leaf, *extra], posts)


def door_file(folder, prior=0.999, frame="map", **spans):
    path = folder / "doors.yaml"
    doors = [Listing(name, span, prior) for name, span in (spans or {"lab": DOOR}).items()]
    path.write_text(format_doors(frame, doors))
    return str(path)


class Robot:
    """`poses` is "map" for a localized robot, "odom" for one with odometry alone, and None for neither."""

    def __init__(self, scene=None, lidar="spinner", poses="map", state=None, **settings):
        self.scene, self.lidar, self.poses = scene or office(), replace(LIDARS[lidar], rate=5), poses
        self.frames, self.rng = Frames(), np.random.default_rng(0)
        self.pipeline = DoorPipeline(DoorSettings(**settings), self.frames)
        if state:
            self.pipeline.restore(state)
        self.stamp, self.place, self.yaw = 1000.0, 0j, UP
        self.error, self.mount, self.phantoms = Pose(), Pose(), []
        self.told, self.events, self.masks, self.news, self.table = {}, [], [], [], None

    def feed(self, sample):
        if isinstance(sample, Transform):
            self.frames.add(sample)
        for news in self.pipeline.feed(sample):
            self.news.append(news)
            self.told |= {belief.name: belief for belief in news.changes}
            self.events += [(belief.name, belief.state) for belief in news.events]
            self.masks += [news.mask] if news.mask else []
            self.table = news.table() if news.table else self.table

    def move(self, seconds=0.2):
        self.stamp += seconds
        self.feed(Transform(self.stamp, "base_link", "laser", self.mount, static=True))
        if self.poses == "map":
            self.feed(Transform(self.stamp, "map", "odom", self.error))
        if self.poses:
            self.feed(Transform(self.stamp, "odom", "base_link", Pose.planar(*self.xy, self.yaw)))

    @property
    def xy(self):
        return float(self.place.real), float(self.place.imag)

    def scan(self):
        return self.lidar.scan(self.scene, self.stamp, self.place, self.yaw, self.rng, self.phantoms)[0]

    def stay(self, seconds=1.0, at=None, blind=False):
        self.place = self.place if at is None else complex(at)
        for _ in range(round(seconds * 5)):
            self.move()
            if not blind:
                self.feed(self.scan())
        return self

    def drive(self, start, end, blind=False):
        self.yaw = float(np.angle(end - start))
        for place in np.linspace(start, end, round(abs(end - start) / 0.1) + 1):
            self.stay(0.2, place, blind)
        return self

    def away(self, seconds):
        """Be elsewhere for a while, and come back."""
        place, self.place = self.place, 100 + 0j
        self.move(seconds)
        self.stay(1, blind=True).place = place
        return self

    def bump(self, bearing=0.0):
        self.feed(Contact(self.stamp, True, bearing))
        return self

    def masked(self, x, y):
        (left, low), size, cells = self.masks[-1]
        row, column = int((y - low) // size), int((x - left) // size)
        return 0 <= row < cells.shape[0] and 0 <= column < cells.shape[1] and cells[row, column] == 100

    @property
    def lab(self):
        return self.told["lab"]

    @property
    def found(self):
        return self.pipeline.building.discovered()
