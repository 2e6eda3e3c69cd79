# cython: initializedcheck=False
"""Scan matching: how the laser moved since the scan before, by point-to-line ICP on a sample of smooth returns."""

import cython
from cython import double

if False:  # for linters; the .pxd supplies these
    from math import fabs

    from robo_ml.perception.obstacles.declared import PAD, closeness, length, wrap
    from robo_ml.perception.obstacles.sight_loops import Sight
    from robo_ml.perception.obstacles.sweep_loops import Sweep

SAMPLES = cython.declare(cython.int, 48)
ROUNDS = cython.declare(cython.int, 6)
GOOD_FIT = cython.declare(double, 0.7)  # below this, other first guesses are tried
CLEARLY = cython.declare(double, 0.05)  # a better fit
TOLERANCE = cython.declare(double, 0.03)  # metres off the surface at which a return fits by half
WIDEST_TURN = cython.declare(double, 0.6)  # radians searched to each side
WALL_WIDTH = cython.declare(double, 0.3)  # metres: narrower segments, which may be legs, count for less
TRUST = cython.declare(double, 0.3)  # returns that the first guess is worth, which holds it along a corridor


@cython.cclass
class Match:
    """One candidate motion, and how well the scans `fit` under it, from 0 to 1."""

    x = cython.declare(double, visibility="readonly")
    y = cython.declare(double, visibility="readonly")
    yaw = cython.declare(double, visibility="readonly")
    fit = cython.declare(double, visibility="readonly")

    def __init__(self, x: double, y: double, yaw: double) -> None:
        self.x, self.y, self.yaw, self.fit = x, y, yaw, 0.0


@cython.locals(stride=cython.int)
def match(now: Sweep, last: Sweep, x: double, y: double, yaw: double, measured: cython.bint) -> Match:
    """The pose of `now` in `last`, from a first guess. A `measured` one yields only to a clearly better fit."""
    sight: Sight = Sight(now, last)
    stride = max(1, now.hits // SAMPLES)
    best: Match = _refined(now, sight, stride, Match(x, y, yaw), ROUNDS)
    other: Match = _refined(now, sight, stride, Match(0, 0, 0), 0)
    if other.fit > best.fit + (CLEARLY if measured else 0):
        best = other
    if best.fit < GOOD_FIT:
        other = _refined(now, sight, stride, Match(x, y, _best_turn(now, sight, 2 * stride, x, y)), ROUNDS)
        if other.fit > best.fit + CLEARLY:
            best = other
    return best


@cython.locals(done=cython.int, i=cython.int, seen=cython.bint, j=cython.int, along=cython.int, side=cython.int)
@cython.locals(a=cython.int, b=cython.int, scale=double, xx=double, yy=double, tt=double, xy=double, xt=double)
@cython.locals(yt=double, gx=double, gy=double, gt=double, fitting=double, total=double, worth=double, nx=double)
@cython.locals(ny=double, norm=double, miss=double, w=double, nt=double, dt=double, dy=double, dx=double)
@cython.locals(moved=double)
def _refined(now: Sweep, sight: Sight, stride: cython.int, guess: Match, rounds: cython.int) -> Match:
    """Gauss-Newton steps with a robust loss that narrows each round. The last pass only measures the fit."""
    done = 0
    last: Sweep = sight.target
    found: Match = Match(guess.x, guess.y, guess.yaw)
    scale = 0.12
    while True:
        sight.move(found.x, found.y, found.yaw)
        xx, yy, tt, xy, xt, yt = TRUST, TRUST, TRUST, 0.0, 0.0, 0.0
        gx, gy, gt = TRUST * (guess.x - found.x), TRUST * (guess.y - found.y), TRUST * (guess.yaw - found.yaw)
        fitting, total, i = 0.0, 1.0, -1
        while i + 1 < now.n:
            i += 1
            if now.count[i] < 3:
                continue
            worth = min(now.width[i] / WALL_WIDTH, 1.0)
            worth *= worth * min(now.r[i], 2.0)
            total += worth
            seen = sight.aim(now.px[i], now.py[i])
            i += stride - 1
            j = sight.beam
            if not seen or last.count[j] < 3:
                continue
            along = wrap(j - last.head[j], last.n)
            side = cython.cast(cython.int, min(1 + 0.06 * sight.per_step / last.r[j], last.n))
            a, b = wrap(j - min(side, along), last.n), wrap(j + min(side, last.count[j] - 1 - along), last.n)
            nx, ny = last.py[a] - last.py[b], last.px[b] - last.px[a]
            norm = 1 / (length(nx, ny) + 1e-9)
            nx, ny = nx * norm, ny * norm
            miss = nx * (last.px[j] - sight.x) + ny * (last.py[j] - sight.y)
            if fabs(last.r[j] - sight.reach) > 0.6:
                continue
            fitting += worth * closeness(miss, TOLERANCE)
            w = worth * closeness(miss, scale) * closeness(miss, scale)
            nt = ny * (sight.x - found.x) - nx * (sight.y - found.y)
            xx, yy, tt = xx + w * nx * nx, yy + w * ny * ny, tt + w * nt * nt
            xy, xt, yt = xy + w * nx * ny, xt + w * nx * nt, yt + w * ny * nt
            gx, gy, gt = gx + w * nx * miss, gy + w * ny * miss, gt + w * nt * miss
        found.fit = fitting / total
        if done >= rounds:
            return found
        # Solve the three normal equations by elimination.
        yy, yt, gy = yy - xy * xy / xx, yt - xy * xt / xx, gy - xy * gx / xx
        dt = (gt - xt * gx / xx - yt * gy / yy) / (tt - xt * xt / xx - yt * yt / yy)
        dy = (gy - yt * dt) / yy
        dx = (gx - xy * dy - xt * dt) / xx
        moved = fabs(dx) + fabs(dy) + 2 * fabs(dt)
        if not moved < 1.0:
            return found
        found.x, found.y, found.yaw = found.x + dx, found.y + dy, found.yaw + dt
        done = rounds if moved < 0.002 and scale < 0.05 else done + 1
        scale = max(TOLERANCE, min(scale * 0.7, 4 * moved))


@cython.cfunc
@cython.locals(k=cython.int, i=cython.int, best=double, best_score=double, yaw=double, score=double)
def _best_turn(now: Sweep, sight: Sight, stride: cython.int, x: double, y: double) -> double:
    """The turn at which the two profiles of range agree best."""
    last: Sweep = sight.target
    best, best_score = 0.0, 0.0
    for k in range(-15, 16):
        yaw, score, i = WIDEST_TURN * k / 15.0, 0.0, -1
        sight.move(x, y, yaw)
        while i + 1 < now.n:
            i += 1
            if now.count[i] >= 3:
                if sight.aim(now.px[i], now.py[i]):
                    score += closeness(last.padded[sight.beam + PAD] - sight.reach, 0.08)
                i += stride - 1
        if score > best_score:
            best, best_score = yaw, score
    return best
