"""The door pipeline beside plain NumPy, on a 1,080-beam lidar at 10 Hz that drives down a corridor of doors."""

import tempfile
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np

from robo_ml.algorithms.bayes import BayesFilter, sticky
from robo_ml.demo.lidar import Lidar
from robo_ml.demo.scene import Scene, box
from robo_ml.messages.doors import WIRING
from robo_ml.perception.doors.doorfile import Listing, format_doors
from robo_ml.perception.frames import Frames
from robo_ml.perception.pose import Pose
from robo_ml.perception.samples import Transform

PITCH, PASSED = 4.0, 10  # metres between doors, and doors on the route
REPEATS = 3


def drive():
    """Places and scans at 0.5 m/s. Every other door is shut."""
    rng, lidar = np.random.default_rng(0), Lidar(1080, 270)
    walls = [wall for k in range(-1, PASSED) for wall in box(PITCH * k + 2.45 + 1j, 3.1, 0.12)]
    walls += [(PITCH * k + 1j, PITCH * k + 0.9 + 1j) for k in range(0, PASSED, 2)]
    scene = Scene(walls + box(20 + 2j, 50, 6))
    return [(x, lidar.scan(scene, 1 + 2 * x, complex(x), 0.0, rng)[0]) for x in np.arange(0, 40, 0.05).tolist()]


def spans(count):
    """The doors on the route, and the rest in other corridors."""
    return [
        (PITCH * (k % PASSED), y, PITCH * (k % PASSED) + 0.9, y) for k in range(count) for y in [1 + 20 * (k // PASSED)]
    ]


def ours(scans, count):
    """CPU a scan, with every outgoing message built. The first step, which announces the doors, is left out."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "doors.yaml")
        path.write_text(format_doors("map", [Listing(f"d{k}", span) for k, span in enumerate(spans(count))]))
        pipeline = WIRING.pipeline(WIRING.settings(doors_file=str(path) if count else ""), Frames())
    pipeline.frames.add(Transform(0, "base_link", "laser", Pose(), static=True))
    pipeline.frames.add(Transform(0, "map", "odom", Pose(), static=True))
    for x, scan in scans:
        pipeline.frames.add(Transform(scan.stamp, "odom", "base_link", Pose(x)))
    pipeline.feed(scans[0][1])

    def run():
        for _, scan in scans[1:]:
            for news in pipeline.feed(scan):
                for _, build in WIRING.outgoing(news):
                    build()

    return seconds(run) / len(scans)


def count_beams(scans, doors):
    """The usual rule: for each door within 5 m, the beams that pass through it against those that stop."""
    ends = doors.view(complex)
    rays = np.exp(1j * (scans[0][1].angle_min + scans[0][1].step * np.arange(1080)))
    for x, scan in scans:
        for first, second in ends[abs(ends[:, 0] - x) < 5] - x:
            a, b = first * rays.conj(), second * rays.conj()
            crossed = (a.imag * b.imag < 0) & (a.real > 0)
            a, b = a[crossed], b[crossed]
            np.count_nonzero(scan.ranges[crossed] > a.real + (b - a).real * a.imag / (a - b).imag + 0.2)


def fill_grid(scans):
    """The least that a search of an occupancy grid needs: the grid, from a third of the beams of every fourth scan."""
    cells, steps = np.zeros((1400, 400), np.int8), np.arange(0, 6, 0.05)[:, None]
    rays = np.exp(1j * (scans[0][1].angle_min + scans[0][1].step * np.arange(0, 1080, 3)))
    for x, scan in scans[::4]:
        free = (20 * (x + steps * rays + 10 + 10j))[steps < scan.ranges[::3]]
        cells[free.real.astype(int), free.imag.astype(int)] -= 1


def bayes_steps(states):
    readings, moves = np.random.default_rng(0).random((5000, states)), sticky(states, 0.9)
    belief = BayesFilter(np.ones(states), moves)

    def by_numpy(now=belief.belief):
        for reading in readings:
            now = now @ moves * reading
            now /= now.sum()

    return best(lambda: [belief.learn(reading) for reading in readings]) / 5000, best(by_numpy) / 5000


def seconds(work):
    start = process_time()
    work()
    return process_time() - start


def best(work):
    return min(seconds(work) for _ in range(REPEATS))


def rows():
    scans = drive()
    for count in (10, 10_000):
        peer = best(partial(count_beams, scans, np.array(spans(count)))) / len(scans)
        yield f"Doors, one scan, {count:,} listed", "NumPy beam count", min(ours(scans, count) for _ in range(2)), peer
    peer = best(lambda: fill_grid(scans)) / len(scans)
    yield "Doors, one scan, with discovery", "NumPy occupancy grid", min(ours(scans, 0) for _ in range(REPEATS)), peer
    for states in (3, 64):
        yield f"Bayes filter step, {states} states", "NumPy", *bayes_steps(states)
