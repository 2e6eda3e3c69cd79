# cython: infer_types=True, initializedcheck=False
"""Labels in hindsight: a return was real if later scans saw it again, and a phantom if they saw through it."""

import cython
import numpy as np

from robo_ml.perception.obstacles import features
from robo_ml.perception.obstacles.features import NAMES, Label

if False:  # for linters; the .pxd supplies these
    from robo_ml.perception.obstacles.declared import nearby
    from robo_ml.perception.obstacles.sight_loops import Sight
    from robo_ml.perception.obstacles.sweep_loops import Sweep

UNSURE = cython.declare(cython.int, Label.UNSURE)
PHANTOM = cython.declare(cython.int, Label.PHANTOM)
SOLID = cython.declare(cython.int, Label.SOLID)
THIN = cython.declare(cython.int, Label.THIN)
MOVER = cython.declare(cython.int, Label.MOVER)
MAYBE_MOVER = cython.declare(cython.int, Label.MAYBE_MOVER)
RIDES = cython.declare(cython.int, NAMES.index("rides_along"))
FLICKER = cython.declare(cython.int, NAMES.index("flicker_beside"))

WIDEST_PHANTOM = cython.declare(cython.double, 0.15)  # metres: a wider segment that goes away has moved
WIDEST_SPACING = cython.declare(cython.double, 0.05)  # metres between beams, above which a leg looks like a speck
HINT = cython.declare(cython.double, features.HINT)
PROOF = cython.declare(cython.double, 0.6)  # strength that makes a segment a mover


def label(then: Sweep, later: list, rows: cython.int[::1], labels: cython.uchar[::1]) -> None:
    """Label these rows of `then` by the `later` sweeps, oldest first."""
    k: cython.int
    age: cython.int
    sight: Sight
    table: cython.float[:, ::1] = then.table
    tally: cython.float[:, ::1] = np.zeros((rows.shape[0], 5), np.float32)  # again, near, through, empty, mover
    for age in range(len(later)):
        sight = Sight(then, later[age])
        seconds = abs(sight.target.stamp - then.stamp)
        for k in range(rows.shape[0]):
            i = then.beam[rows[k]]
            spacing = then.r[i] * then.step
            sight.look(then.px[i], then.py[i])
            tally[k, 0] += sight.gap < 0.025 + 0.6 * spacing
            tally[k, 1] += sight.gap < 0.05 + spacing and not sight.through
            tally[k, 2] += sight.through
            tally[k, 3] += sight.empty
            if age < 2:
                tally[k, 4] = max(tally[k, 4], nearby(sight, then, i, seconds))
    for k in range(rows.shape[0]):
        row = rows[k]
        i = then.beam[row]
        again, near, through, empty, mover = tally[k, 0], tally[k, 1], tally[k, 2], tally[k, 3], tally[k, 4]
        unclear_size = then.r[i] * then.step > WIDEST_SPACING or (then.count[i] >= 3 and then.width[i] > WIDEST_PHANTOM)
        clean = table[row, FLICKER] < 0.4
        if (again >= 3 and (clean or through == 0)) or (again >= 2 and clean and through <= 1):
            labels[k] = THIN if then.count[i] <= 2 else SOLID
        elif then.count[i] >= 2 and clean and min(mover, then.company[i] + 0.2 * (then.count[i] > 2)) > PROOF:
            labels[k] = MOVER
        elif max(mover, then.company[i]) > HINT or unclear_size:
            labels[k] = MAYBE_MOVER
        elif near <= (not clean) and through + 0.5 * empty >= 2 and then.streak[i] < 0.3 and table[row, RIDES] < 0.6:
            labels[k] = PHANTOM
        else:
            labels[k] = UNSURE


def tally(
    counts: cython.double[:, ::1], scores: cython.float[::1], labels: cython.uchar[::1], worth: cython.double
) -> None:
    """Add scores to a histogram that has a row for each label."""
    k: cython.int
    bins = counts.shape[1]
    for k in range(scores.shape[0]):
        if 0 <= scores[k] <= 1:
            counts[labels[k], min(cython.cast(cython.Py_ssize_t, scores[k] * bins), bins - 1)] += worth
