"""One predict-and-learn step of K-means and of the SOM beside their peers, and the whole terrain pipeline."""

from time import process_time

import numpy as np
from minisom import MiniSom
from river.cluster import KMeans
from scipy.signal import periodogram
from sklearn.cluster import MiniBatchKMeans

from robo_ml.algorithms.kmeans import OnlineKMeans
from robo_ml.algorithms.som import SelfOrganizingMap
from robo_ml.demo.floors import Ride
from robo_ml.messages.terrain import WIRING
from robo_ml.perception.frames import Frames
from robo_ml.perception.samples import Imu, Signal


def each(step, items):
    """The least CPU a call, over three passes."""
    times = []
    for _ in range(3):
        start = process_time()
        for item in items:
            step(item)
        times.append((process_time() - start) / len(items))
    return min(times)


def kmeans_rows(count, width):
    data = np.random.default_rng(0).normal(size=(2000, width))
    work, ours = f"K-means step, {count} centres of {width}", each(OnlineKMeans(width, count).learn, list(data))
    river = KMeans(count, seed=0)
    yield work, "River", ours, each(river.learn_predict_one, [dict(enumerate(row)) for row in data[:50].tolist()])
    batch = MiniBatchKMeans(count, n_init=1, random_state=0).partial_fit(data[: 3 * count])
    yield work, "MiniBatchKMeans", ours, each(batch.partial_fit, list(data[:50, None]))


def som_row(side, width):
    data = list(np.random.default_rng(0).normal(size=(1000, width)))
    ours, peer = SelfOrganizingMap(width, side, side, settle=100), MiniSom(side, side, width, sigma=0.6)
    peers = each(lambda x: peer.update(x, peer.winner(x), 0, 1), data[:200])
    return f"SOM step, {side}x{side} units of {width}", "MiniSom", each(ours.learn, data), peers


def pipeline_row(what, rate, seconds, taxels=0):
    """CPU for a second of driving. The peer is a script that clusters each window's log band powers."""
    ride, count = Ride(), seconds * rate // 3
    floors = "tile", "carpet", "gravel"
    if taxels:
        data = np.tile(np.vstack([ride.taxels(f, 0.5, count, rate) for f in floors]), taxels // 16)
        samples = [Signal(i / rate, "tactile", row) for i, row in enumerate(data)]
    else:
        data = np.vstack([ride.imu(floor, 0.5, 0.0, count, rate) for floor in floors])
        samples = [Imu(i / rate, "imu", tuple(row)) for i, row in enumerate(data.tolist())]
    pipeline, start = WIRING.pipeline(WIRING.settings(), Frames()), process_time()
    for sample in samples:
        pipeline.feed(sample)
    ours, means, length = (process_time() - start) / seconds, MiniBatchKMeans(1, n_init=1), 3 * rate // 2

    def script(end):
        window = np.array([sample.values for sample in samples[end - length : end]])
        power = periodogram(window, window="hann", detrend="linear", axis=0)[1]
        means.partial_fit(np.log(np.add.reduceat(power, [1, 3, 5, 8, 12, 18]) + 1e-9).reshape(1, -1))

    return (
        f"Terrain, a second of {what}",
        "SciPy and MiniBatchKMeans",
        ours,
        2 * each(script, range(length, length + 8)),
    )


def rows():
    for count, width in (16, 8), (64, 128):
        yield from kmeans_rows(count, width)
    for side, width in (12, 8), (12, 32), (30, 64):
        yield som_row(side, width)
    yield pipeline_row("a 100 Hz IMU", 100, 1800)
    yield pipeline_row("a 1 kHz IMU", 1000, 120)
    yield pipeline_row("16 taxels at 50 Hz", 50, 300, 16)
    yield pipeline_row("4,096 taxels at 50 Hz", 50, 60, 4096)
