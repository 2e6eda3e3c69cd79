# cython: infer_types=True, initializedcheck=False
"""The safety rules. They only ever put returns back, and none of them reads a weight or a feature."""

import cython

if False:  # for linters; the .pxd supplies these
    from robo_ml.perception.obstacles.declared import NOTHING, length, wrap
    from robo_ml.perception.obstacles.sight_loops import Sight
    from robo_ml.perception.obstacles.sweep_loops import Sweep

SAME_PLACE = cython.declare(cython.double, 0.0205)  # metres: 2 cm, and rounding
WIDE = cython.declare(cython.double, 0.09)  # metres: 10 cm, less what the beams miss of the edges
MANY_BEAMS = cython.declare(cython.int, 6)  # a run of this many beams counts as wide, whatever its width
FEWEST_SMOOTH = cython.declare(cython.int, 12)  # returns on smooth surfaces, below which their share says nothing


def condemn(now: Sweep, scores: cython.float[::1], threshold: cython.double, doomed: cython.uchar[::1]) -> cython.int:
    """Mark the doubtful returns that score below the threshold. Returns -1 if a score is not a probability."""
    row: cython.int
    count: cython.int = 0
    for row in range(now.rows):
        if not 0 <= scores[row] <= 1:
            return -1
        doomed[now.beam[row]] = scores[row] < threshold
        count += scores[row] < threshold
    return count


def spare_repeated(now: Sweep, last: Sight, before: Sight, doomed: cython.uchar[::1]) -> None:
    """Keep each return that both earlier scans had within 2 cm, as these sights line them up."""
    row: cython.int
    for row in range(now.rows):
        i = now.beam[row]
        if doomed[i] and _had(last, now.px[i], now.py[i]) and _had(before, now.px[i], now.py[i]):
            doomed[i] = False


def wide_runs(now: Sweep, doomed: cython.uchar[::1], spare: cython.bint) -> cython.int:
    """Count the doomed runs of three beams or more that are smooth and wide, and keep them if `spare`."""
    row: cython.int
    k: cython.int
    run: cython.int = 0
    found: cython.int = 0
    for row in range(now.rows):
        i = now.beam[row]
        run = run + 1 if doomed[i] else 0
        after = wrap(i + 1, now.n)
        if run == 0 or (row + 1 < now.rows and doomed[after] and now.head[after] == now.head[i]):
            continue
        head = wrap(i - run + 1, now.n)
        width = length(now.px[i] - now.px[head], now.py[i] - now.py[head]) + 2 * now.r[i] * now.step
        if run >= MANY_BEAMS or (run >= 3 and width >= WIDE):
            found += 1
            for k in range(run if spare else 0):
                doomed[wrap(head + k, now.n)] = False
        run = 0
    return found


def takes_most_surfaces(now: Sweep, doomed: cython.uchar[::1]) -> cython.bint:
    """Whether over half of the returns on wide smooth segments are doomed."""
    i: cython.int
    smooth: cython.int = 0
    lost: cython.int = 0
    for i in range(now.n):
        if now.count[i] >= 3 and now.width[i] >= WIDE:
            smooth += 1
            lost += doomed[i]
    return smooth >= FEWEST_SMOOTH and 2 * lost > smooth


def write_probabilities(
    now: Sweep, scores: cython.float[::1], threshold: cython.double, doomed: cython.uchar[::1], out: cython.float[::1]
) -> None:
    """0 for no return, 1 for one beyond doubt, and at least the threshold for one that a rule kept."""
    i: cython.int
    row: cython.int
    for i in range(now.n):
        out[i] = now.r[i] < NOTHING
    for row in range(now.rows):
        i = now.beam[row]
        out[i] = scores[row] if doomed[i] else max(scores[row], threshold)


@cython.cfunc
@cython.exceptval(check=False)
def _had(sight: Sight, x: cython.double, y: cython.double) -> cython.bint:
    sight.aim(x, y)
    return sight.search(SAME_PLACE, NOTHING) <= SAME_PLACE
