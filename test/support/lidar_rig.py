"""Drives the obstacle pipeline directly, on generated scans."""

from functools import cache
from itertools import islice

import numpy as np

from robo_ml.demo.drives import Drive
from robo_ml.demo.lidar import LIDARS, Lidar
from robo_ml.demo.scene import Scene, Truth, box
from robo_ml.perception.frames import Frames
from robo_ml.perception.obstacles.classifier import Classifier, shipped
from robo_ml.perception.obstacles.pipeline import ObstaclePipeline
from robo_ml.perception.obstacles.settings import ObstacleSettings
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Transform

PLAIN = Lidar(360, noise=0.003, dropout=0.0)
WALLS = (*box(0, 9, 6), *box(3 + 2j, 0.8, 0.8), *box(-3 - 1.5j, 0.6, 1.2))
SQUARE = "[[0.3, 0.25], [-0.3, 0.25], [-0.3, -0.25], [0.3, -0.25]]"


def room(posts=(), walkers=(), walls=()):
    return Scene([*WALLS, *walls], posts, walkers)


class Rig:
    def __init__(self, mount=Pose(z=0.2), **settings):  # noqa: B008
        self.frames, self.rng, self.stamp = Frames(), np.random.default_rng(0), 100.0
        self.pipeline = ObstaclePipeline(ObstacleSettings(**settings), self.frames)
        self.felt = []
        if mount:
            self.feed(Transform(0, "base_link", "laser", mount, True))

    def feed(self, sample):
        if isinstance(sample, Transform):
            self.frames.add(sample)
        return self.pipeline.feed(sample)

    def judge(self, scan):
        judged, *felt = self.feed(scan)
        self.felt += felt
        return judged

    def look(self, scene, place=0j, yaw=0.0, phantoms=(), lidar=PLAIN, odometry=True, **motion):
        """The next scan from this pose, and its truth. Odometry is published, and the scan is not."""
        self.stamp += 1 / lidar.rate
        if odometry:
            self.feed(Transform(self.stamp, "odom", "base_link", Pose.planar(place.real, place.imag, yaw)))
        return lidar.scan(scene, self.stamp, place, yaw, self.rng, phantoms, **motion)

    def step(self, *view, **options):
        scan, truth = self.look(*view, **options)
        return self.judge(scan), truth

    def play(self, moments):
        results = []
        for before, scan, truth in moments:
            for sample in before:
                self.feed(sample)
            results.append((self.judge(scan), truth))
        return results

    def use_weights(self, weights):
        self.pipeline.teacher.classifier = Classifier(shipped() | {"weights": weights})

    def distrust_everything(self):
        self.use_weights(np.append(np.zeros(len(shipped()["weights"]) - 1), -50))


@cache
def drive(lidar, scans, seed=0, **options):
    return list(islice(Drive(LIDARS[lidar], **options).moments(seed), scans))


def removed(results, *kinds):
    """The share of the returns of these kinds that was removed. With none named, that of the phantoms."""
    truth = np.concatenate([truth for _, truth in results])
    chosen = np.isin(truth, kinds) if kinds else truth >= Truth.SPECKLE
    assert chosen.any()
    return np.concatenate([judged.phantom for judged, _ in results])[chosen].mean()
