# cython: initializedcheck=False
"""The safety rules. They only ever put returns back, and none of them reads a weight or a feature."""

import cython
from cython import double

if False:  # for linters; the .pxd supplies these
    from robo_ml.perception.obstacles.declared import NOTHING, length, wrap
    from robo_ml.perception.obstacles.sight_loops import Sight
    from robo_ml.perception.obstacles.sweep_loops import Sweep

SAME_PLACE = cython.declare(double, 0.0205)  # metres: 2 cm, and rounding
MOST_BEAMS = cython.declare(cython.int, 1024)  # searched to each side: all within 2 cm of a point 12 cm away or more
TURN = cython.declare(double, 6.283185307179586)
WIDE = cython.declare(double, 0.09)  # metres: 10 cm, less what the beams miss of the edges
MANY_BEAMS = cython.declare(cython.int, 6)  # a run of this many beams counts as wide, whatever its width
FEWEST_SMOOTH = cython.declare(cython.int, 12)  # returns on smooth surfaces, below which their share says nothing


@cython.locals(count=cython.int, row=cython.int, i=cython.int)
def condemn(now: Sweep, scores: cython.float[::1], threshold: double, doomed: cython.uchar[::1]) -> cython.int:
    """Mark the doubtful returns whose stake is below the threshold. Returns -1 if a score is not a probability."""
    count = 0
    for i in range(now.n):
        row = now.row[i]
        if row >= 0:
            if not 0 <= scores[row] <= 1:
                return -1
            doomed[i] = now.stake(i, scores[row]) < threshold
            count += doomed[i]
    return count


@cython.locals(i=cython.int)
def spare_repeated(now: Sweep, last: Sight, before: Sight, doomed: cython.uchar[::1]) -> None:
    """Keep each return that both earlier scans had within 2 cm, as these sights line them up."""
    for i in range(now.n):
        if doomed[i] and _had(last, now.px[i], now.py[i]) and _had(before, now.px[i], now.py[i]):
            doomed[i] = False


@cython.locals(run=cython.int, found=cython.int, turn=cython.int, i=cython.int, after=cython.int, head=cython.int)
@cython.locals(k=cython.int, width=double)
def wide_runs(now: Sweep, doomed: cython.uchar[::1], spare: cython.bint) -> cython.int:
    """Count the doomed runs of three beams or more that are smooth and wide, and keep them if `spare`."""
    run = 0
    found = 0
    for turn in range(now.n):
        i = wrap(now.first + turn, now.n)
        run = run + 1 if doomed[i] else 0
        after = wrap(i + 1, now.n)
        if run == 0 or (turn + 1 < now.n and doomed[after] and now.head[after] == now.head[i]):
            continue
        head = wrap(i - run + 1, now.n)
        width = length(now.px[i] - now.px[head], now.py[i] - now.py[head]) + 2 * now.r[i] * now.step
        if run >= MANY_BEAMS or (run >= 3 and width >= WIDE):
            found += 1
            for k in range(run if spare else 0):
                doomed[wrap(head + k, now.n)] = False
        run = 0
    return found


@cython.locals(smooth=cython.int, lost=cython.int, i=cython.int)
def takes_most_surfaces(now: Sweep, doomed: cython.uchar[::1]) -> cython.bint:
    """Whether over half of the returns on wide smooth segments are doomed."""
    smooth = 0
    lost = 0
    for i in range(now.n):
        if now.count[i] >= 3 and now.width[i] >= WIDE:
            smooth += 1
            lost += doomed[i]
    return smooth >= FEWEST_SMOOTH and 2 * lost > smooth


@cython.locals(i=cython.int)
def write_probabilities(now: Sweep, scores: cython.float[::1], out: cython.float[::1]) -> None:
    """0 for no return, 1 for one beyond doubt, and otherwise its score."""
    for i in range(now.n):
        out[i] = now.r[i] < NOTHING
        if now.row[i] >= 0:
            out[i] = max(scores[now.row[i]], 1e-6)


@cython.cfunc
@cython.exceptval(check=False)
@cython.locals(n=cython.int, lap=double, again=double)
def _had(sight: Sight, x: double, y: double) -> cython.bint:
    sight.aim(x, y)
    if sight.search(SAME_PLACE, MOST_BEAMS) <= SAME_PLACE:
        return True
    # A sweep that covers more than a circle, as on a turning robot, passes some bearings twice.
    n, lap = sight.target.n, TURN * sight.per_step
    again = sight.place + (lap if 2 * sight.beam < n else -lap)
    if n <= lap or not -0.05 * n < again < 1.05 * n:
        return False
    sight.beam = cython.cast(cython.int, min(max(again + 0.5, 0), n - 1))
    return sight.search(SAME_PLACE, MOST_BEAMS) <= SAME_PLACE
