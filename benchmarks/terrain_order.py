"""Error on held-out runs after one pass of learning, in shuffled order and class by class.

python benchmarks/terrain_order.py FILE.npz...   # keys are label/run/stream; each table starts with seconds
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from robo_ml.perception.samples import Imu, Odometry, Signal
from robo_ml.perception.terrain.settings import TerrainSettings
from robo_ml.perception.terrain.surfaces import Surfaces
from robo_ml.perception.terrain.windows import Windows

SEEDS = 3
PIECE, SETTLE, LONGEST = 16, 2, 3000  # seconds: of a piece of a run, not scored after a join, and of a tour
WHEEL_BASE = 0.555  # metres, on BorealTC's Husky


def samples(stream, table):
    if stream == "imu":
        return [Imu(t, "", tuple(row)) for t, *row in table.tolist()]
    if stream == "wheels":
        speeds = [Odometry(t, "", "", None, (a + b) / 2, (b - a) / WHEEL_BASE) for t, a, b in table[:, :3].tolist()]
        return speeds + samples("joint_states", table[:, [0, 3, 4]])
    return [Signal(row[0], stream, row[1:]) for row in table]


def pieces(runs, rng):
    """Runs cut up and shuffled, as (label, tables, start, end)."""
    found = []
    for label, tables in runs:
        last = int(min(table[-1, 0] for table in tables.values()))
        found += [(label, tables, start, min(start + PIECE, last)) for start in range(0, last - SETTLE, PIECE)]
    found = [found[place] for place in rng.permutation(len(found))]
    return found[: np.searchsorted(np.cumsum([end - start for *_, start, end in found]), LONGEST)]


def tour(parts):
    """Each window of the pieces driven in turn, with its label, or None just after a join."""
    windows, clock, found = Windows(), 0, []
    for label, tables, start, end in parts:
        fed = []
        for stream, table in tables.items():
            inside = table[(table[:, 0] >= start) & (table[:, 0] < end)]
            inside[:, 0] += clock - start
            fed += samples(stream, inside)
        for sample in sorted(fed, key=lambda sample: sample.stamp):
            found += [(window, label if window.stamp >= clock + SETTLE else None) for window in windows.feed(sample)]
        clock += end - start
    return found


def drive(surfaces, windows, **settings):
    """The cluster and the label of each scored window."""
    surfaces.rewind()
    told, cluster, how = [], -1, TerrainSettings(**settings)
    for window, label in windows:
        if window.moving and (underfoot := surfaces.step(window, how)):
            cluster = underfoot.cluster
        while surfaces.job:
            surfaces.work()
        told += [(cluster, label)] if label else []
    return told


def error(surfaces, seen, unseen, ids_from):
    """With each cluster named after the label that it mostly has on the runs that were learned from."""
    met = Counter(drive(surfaces, seen, freeze=True, ids_from=ids_from))
    names = dict(pair for pair, _ in reversed(met.most_common()))
    return np.mean([names.get(c) != label for c, label in drive(surfaces, unseen, freeze=True, ids_from=ids_from)])


def measure(path, seed):
    runs, rng = defaultdict(lambda: defaultdict(dict)), np.random.default_rng(seed)
    with np.load(path) as tables:
        for key in tables:
            label, run, stream = key.split("/")
            runs[label][run][stream] = tables[key].astype(float)
    seen, unseen = [], []
    for label, named in runs.items():
        for place, run in enumerate(rng.permutation(sorted(named))):
            (unseen if place % 3 == 0 else seen).append((label, named[run]))
    parts, held_out = pieces(seen, rng), tour(pieces(unseen, rng))
    shuffled, first, second = tour(parts), Surfaces(), Surfaces()
    drive(first, shuffled)
    drive(second, tour(sorted(parts, key=lambda part: part[0])))
    return [error(s, shuffled, held_out, ids) for s, ids in [(first, "kmeans"), (second, "kmeans"), (first, "som")]]


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        errors = np.mean([measure(path, seed) for seed in range(SEEDS)], axis=0)
        print("{}: shuffled {:.1%}, class by class {:.1%}, shuffled with SOM ids {:.1%}".format(path.stem, *errors))
