"""The obstacle classifier beside its peers. As a script, it prints the figures of docs/obstacles.md.

python benchmarks/obstacles.py [speed] [accuracy] [learning] [endurance]
"""

import sys
from dataclasses import replace
from itertools import islice
from time import process_time

import numpy as np

from robo_ml.algorithms.logistic import OnlineLogistic
from robo_ml.demo.drives import Drive, mixed_weather
from robo_ml.demo.lidar import LIDARS
from robo_ml.demo.phantoms import Crosstalk
from robo_ml.demo.scene import Truth
from robo_ml.messages.obstacles import WIRING
from robo_ml.perception.frames import Frames
from robo_ml.perception.obstacles.classifier import PERIOD, shipped
from robo_ml.perception.samples import Transform

WIDTH = len(shipped()["weights"]) - 1


def seconds(work, items):
    """CPU time for each item: the best of three passes."""
    passes = []
    for _ in range(3):
        start = process_time()
        for item in items:
            work(*item)
        passes.append((process_time() - start) / len(items))
    return min(passes)


def rows():
    from river.linear_model import LogisticRegression
    from sklearn.linear_model import SGDClassifier

    rng, ours = np.random.default_rng(0), OnlineLogistic(WIDTH, period=PERIOD)
    sgd, river = (
        SGDClassifier("log_loss").partial_fit(np.eye(2, WIDTH, dtype=np.float32), [0, 1], [0, 1]),
        LogisticRegression(),
    )
    for beams in (360, 1080, 8000):
        x = rng.random((beams, WIDTH), np.float32)
        y = (x[:, 0] + rng.normal(0, 0.1, beams) > 0.2).astype(np.float32)
        work = f"Logistic predict and learn, {beams:,} beams"
        our_time = seconds(lambda x, y: (ours.predict(x), ours.learn(x, y)), [(x, y)] * 3 * PERIOD)
        sgd_time = seconds(lambda x, y: (sgd.predict_proba(x), sgd.partial_fit(x, y)), [(x, y)] * 10)
        yield work, "scikit-learn partial_fit", our_time, sgd_time
        few = [(dict(enumerate(row)), bool(real)) for row, real in zip(x[:200].tolist(), y, strict=False)]
        yield (
            work,
            "River",
            our_time,
            beams * seconds(lambda x, y: (river.predict_proba_one(x), river.learn_one(x, y)), few),
        )


def new_pipeline(**settings):
    return WIRING.pipeline(WIRING.settings(**settings), Frames())


def moments(drive, seed, scans):
    return list(islice(drive.moments(seed), scans))


def play(pipeline, drive):
    """Returns and removals of each Truth, as two rows, and the CPU time of each scan."""
    pipeline.frames.clear()
    pipeline.rewind()
    counts, times = np.zeros((2, len(Truth))), []
    for before, scan, truth in drive:
        for sample in before:
            pipeline.frames.add(sample) if isinstance(sample, Transform) else pipeline.feed(sample)
        start = process_time()
        phantom = pipeline.feed(scan)[0].phantom
        times.append(process_time() - start)
        counts += [np.bincount(kinds, minlength=len(Truth)) for kinds in (truth, truth[phantom])]
    return counts, np.array(times)


def show(name, counts):
    groups = list(Truth)[Truth.SPECKLE :], [Truth.SOLID, Truth.THIN], [Truth.THIN], [Truth.WALKER]
    gone, real, thin, walkers = (counts[1, group].sum() / counts[0, group].sum() for group in groups)
    print(f"{name:22} phantoms left {1 - gone:5.1%}; lost: real {real:.2%}, thin {thin:.1%}, walkers {walkers:.2%}")


def speed():
    for beams in (360, 1080, 8000):
        drives = [moments(Drive(replace(LIDARS["fast"], beams=beams, rate=10)), seed, 100) for seed in range(3)]
        times = np.min([np.concatenate([play(new_pipeline(), drive)[1] for drive in drives]) for _ in range(3)], axis=0)
        print(f"{beams:5} beams: a scan takes {times.mean() * 1e6:.0f} us, at worst {times.max() * 1e6:.0f} us")


def accuracy():
    for name, lidar in LIDARS.items():
        drives = (moments(Drive(lidar, odometry_error=(0.05, None)[seed % 2]), seed, 200) for seed in range(4))
        show(name, sum(play(new_pipeline(), drive)[0] for drive in drives))


def learning():
    drives = [moments(Drive(LIDARS["safety"], lambda *_: [Crosstalk()]), seed, 600) for seed in range(4)]
    for freeze in (True, False):
        pipeline = new_pipeline(freeze=freeze)
        show("frozen" if freeze else "learning", sum([play(pipeline, drive)[0] for drive in drives][1:]))


def endurance(hours=8):
    """Hours of rough weather, clean air and parking in turn. Each is followed by a frozen test on other drives."""
    lidar, rng, pipeline = LIDARS["classic"], np.random.default_rng(0), new_pipeline()
    conditions = [Drive(lidar), Drive(lidar, lambda *_: []), Drive(lidar, mixed_weather, None, pace=0)]
    pools = [[moments(drive, 100 * k + seed, 360) for seed in range(12)] for k, drive in enumerate(conditions, 1)]
    tests = [moments(Drive(lidar), seed, 300) for seed in range(6)]
    for hour in range(hours + 1):
        for _ in range(60 if hour else 0):  # a drive lasts a minute
            play(pipeline, pools[(hour - 1) % 3][rng.integers(12)])
        examined = new_pipeline(freeze=True)
        examined.restore(pipeline.state())
        show(f"after {hour} h", sum(play(examined, drive)[0] for drive in tests))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, accuracy, learning, endurance)}
    for name in sys.argv[1:] or parts:
        parts[name]()
