"""Drives a terrain pipeline over generated floors."""

from collections import Counter

from robo_ml.demo.floors import Ride
from robo_ml.perception.frames import Frames
from robo_ml.perception.pose import IDENTITY, Pose
from robo_ml.perception.samples import Imu, Odometry, Signal, Transform
from robo_ml.perception.terrain.pipeline import TerrainPipeline
from robo_ml.perception.terrain.settings import TerrainSettings

THREE = "tile", "carpet", "gravel"


def usual(readings):
    """The commonest cluster."""
    return Counter(reading.cluster for reading in readings).most_common(1)[0][0]


class Robot:
    """It drives along the x axis, and has the `streams` that are listed."""

    def __init__(self, streams=("imu", "odom"), state=None, seed=0, rate=100, taxels=16, **settings):
        self.pipeline = TerrainPipeline(TerrainSettings(**settings), Frames())
        if state is not None:
            self.pipeline.restore(state)
        self.streams, self.rate, self.taxels = set(streams), rate, taxels
        self.ride, self.stamp, self.x, self.localized = Ride(seed), 1000.0, 0.0, False

    def samples(self, floor, seconds, speed=0.5, pressure=1.0):
        found, ride = [], self.ride

        def stamped(rows, rate):
            return ((self.stamp + (i + 1) / rate, row) for i, row in enumerate(rows))

        if "imu" in self.streams:
            rows = ride.imu(floor, speed, 0.0, round(seconds * self.rate), self.rate).tolist()
            found += [Imu(t, "imu", tuple(row)) for t, row in stamped(rows, self.rate)]
        if "tactile" in self.streams:
            rows = ride.taxels(floor, speed, round(seconds * 50), width=self.taxels, pressure=pressure)
            found += [Signal(t, "tactile", row) for t, row in stamped(rows, 50)]
        if "joint_states" in self.streams:
            rows = ride.efforts(floor, speed, 0.0, round(seconds * 20))
            found += [Signal(t, "joint_states", row) for t, row in stamped(rows, 20)]
        if "odom" in self.streams:
            for t, _ in stamped(range(round(seconds * 10)), 10):
                pose = Pose(self.x + speed * (t - self.stamp), 0.1)
                found.append(Odometry(t, "odom", "base_link", pose, speed, 0.0))
        self.stamp, self.x = self.stamp + seconds, self.x + speed * seconds
        return sorted(found, key=lambda sample: sample.stamp)

    def feed(self, samples):
        results, frames = [], self.pipeline.frames
        if self.localized:
            frames.add(Transform(0.0, "map", "odom", IDENTITY, static=True))
        for sample in samples:
            if type(sample) is Odometry:
                frames.add_odometry(sample)
            results += self.pipeline.feed(sample)
        return results

    def drive(self, floor, seconds, **how):
        return self.feed(self.samples(floor, seconds, **how))

    def tour(self, floors=THREE, seconds=30):
        for floor in floors:
            self.drive(floor, seconds)
        return self

    def ids(self, floors=THREE, **how):
        return [usual(self.drive(floor, 6, **how)[5:]) for floor in floors]
