# cython: initializedcheck=False
"""Labels in hindsight: a return was real if later scans saw it again, and a phantom if they saw through it."""

import cython
import numpy as np
from cython import double

from robo_ml.perception.obstacles import features
from robo_ml.perception.obstacles.features import Label

if False:  # for linters; the .pxd supplies these
    from robo_ml.perception.obstacles.declared import Column
    from robo_ml.perception.obstacles.sight_loops import Sight
    from robo_ml.perception.obstacles.sweep_loops import Sweep

UNSURE = cython.declare(cython.int, Label.UNSURE)
PHANTOM = cython.declare(cython.int, Label.PHANTOM)
SOLID = cython.declare(cython.int, Label.SOLID)
THIN = cython.declare(cython.int, Label.THIN)
MOVER = cython.declare(cython.int, Label.MOVER)
MAYBE_MOVER = cython.declare(cython.int, Label.MAYBE_MOVER)

WIDEST_PHANTOM = cython.declare(double, 0.15)  # metres: a wider segment that goes away has moved
WIDEST_SPACING = cython.declare(double, 0.04)  # metres between beams, above which a leg looks like a speck
HINT = cython.declare(double, features.HINT)
TRUSTED_FIT = cython.declare(double, features.TRUSTED_FIT)
PROOF = cython.declare(double, 0.6)  # strength that makes a segment a mover


@cython.locals(age=cython.int, k=cython.int, i=cython.int, row=cython.int, unclear_size=cython.bint)
@cython.locals(clean=cython.bint, fit=double, seconds=double, spacing=double, again=double, near=double)
@cython.locals(through=double, empty=double, mover=double)
def label(then: Sweep, later: list, rows: cython.int[::1], labels: cython.uchar[::1]) -> None:
    """Label these rows of `then` by the `later` sweeps, oldest first."""
    sight: Sight
    table: cython.float[:, ::1] = then.table
    votes: cython.float[:, ::1] = np.zeros((rows.shape[0], 5), np.float32)  # again, near, through, empty, mover
    fit = 1.0
    for age in range(len(later)):
        sight = Sight(then, later[age])
        fit = min(fit, sight.target.fit)
        seconds = abs(sight.target.stamp - then.stamp)
        for k in range(rows.shape[0]):
            i = then.beam[rows[k]]
            spacing = then.r[i] * then.step
            sight.look(then.px[i], then.py[i])
            votes[k, 0] += sight.gap < 0.025 + 0.6 * spacing
            votes[k, 1] += sight.gap < 0.05 + spacing and not sight.through
            votes[k, 2] += sight.through
            votes[k, 3] += sight.empty
            if age < 2:
                votes[k, 4] = max(votes[k, 4], sight.mover_near(then.px[i], then.py[i], seconds))
    for k in range(rows.shape[0]):
        row = rows[k]
        i = then.beam[row]
        again, near, through, empty, mover = votes[k, 0], votes[k, 1], votes[k, 2], votes[k, 3], votes[k, 4]
        unclear_size = then.r[i] * then.step > WIDEST_SPACING or (then.count[i] >= 3 and then.width[i] > WIDEST_PHANTOM)
        clean = table[row, Column.FLICKER_BESIDE] < 0.4
        if (again >= 3 and (clean or through == 0)) or (again >= 2 and clean and through <= 1):
            labels[k] = THIN if then.count[i] <= 2 else SOLID
        elif then.count[i] >= 2 and clean and min(mover, then.company[i] + 0.2 * (then.count[i] > 2)) > PROOF:
            labels[k] = MOVER
        elif max(mover, then.company[i]) > HINT or unclear_size:
            labels[k] = MAYBE_MOVER
        elif fit < TRUSTED_FIT:
            labels[k] = UNSURE
        elif (
            near <= (not clean)
            and through + 0.5 * empty >= 2
            and then.streak[i] < 0.3
            and table[row, Column.RIDES_ALONG] < 0.6
        ):
            labels[k] = PHANTOM
        else:
            labels[k] = UNSURE


@cython.locals(bins=cython.int, k=cython.int, slot=cython.int, stake=double, share=double)
def tally(counts: cython.double[:, ::1], then: Sweep, rows: cython.int[::1], labels: cython.uchar[::1]) -> None:
    """Add the stakes of these rows, a sample of the sweep's, to a histogram that has a row for each label.

    It counts real returns, so an unlabelled one counts for its probability.
    """
    scores: cython.float[::1] = then.scores
    bins = cython.cast(cython.int, counts.shape[1])
    counts[SOLID, bins - 1] += then.hits - then.doubtful - then.settled_thin
    counts[THIN, bins - 1] += then.settled_thin
    for k in range(rows.shape[0]):
        stake = then.stake(then.beam[rows[k]], scores[rows[k]])
        slot = cython.cast(cython.int, stake * bins) if 0 <= stake < 1 else bins - 1
        share = 1.0 if labels[k] >= SOLID else 0.0 if labels[k] == PHANTOM else scores[rows[k]]
        counts[labels[k], slot] += share * then.span[rows[k]] * then.rows / rows.shape[0]
