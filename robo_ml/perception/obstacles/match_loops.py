# cython: infer_types=True, initializedcheck=False
"""Scan matching: how the laser moved since the scan before, by point-to-line ICP on a sample of smooth returns."""

import cython

if False:  # for linters; the .pxd supplies these
    from math import fabs

    from robo_ml.perception.obstacles.declared import PAD, closeness, length, wrap
    from robo_ml.perception.obstacles.sight_loops import Sight
    from robo_ml.perception.obstacles.sweep_loops import Sweep

SAMPLES = cython.declare(cython.int, 64)
ROUNDS = cython.declare(cython.int, 6)
GOOD_FIT = cython.declare(cython.double, 0.7)  # below this, other first guesses are tried
TOLERANCE = cython.declare(cython.double, 0.03)  # metres off the surface at which a return fits by half
WIDEST_TURN = cython.declare(cython.double, 0.6)  # radians searched to each side
WALL_WIDTH = cython.declare(cython.double, 0.3)  # metres: narrower segments, which may be legs, count for less
TRUST = cython.declare(cython.double, 0.3)  # returns that the first guess is worth, which holds it along a corridor


@cython.cclass
class Match:
    """One candidate motion, and how well the scans `fit` under it, from 0 to 1."""

    x = cython.declare(cython.double, visibility="readonly")
    y = cython.declare(cython.double, visibility="readonly")
    yaw = cython.declare(cython.double, visibility="readonly")
    fit = cython.declare(cython.double, visibility="readonly")

    def __init__(self, x: cython.double, y: cython.double, yaw: cython.double) -> None:
        self.x, self.y, self.yaw, self.fit = x, y, yaw, 0.0


def match(now: Sweep, last: Sweep, x: cython.double, y: cython.double, yaw: cython.double) -> Match:
    """The pose of `now` in `last`, from a first guess. With nothing to match, the guess stands."""
    sight: Sight = Sight(now, last)
    stride: cython.int = max(1, now.hits // SAMPLES)
    best: Match = _refined(now, sight, stride, Match(x, y, yaw), ROUNDS)
    other: Match = _refined(now, sight, stride, Match(0, 0, 0), 0)
    if other.fit > best.fit:
        best = other
    if best.fit < GOOD_FIT:
        other = _refined(now, sight, stride, Match(x, y, _best_turn(now, sight, 2 * stride, x, y)), ROUNDS)
        if other.fit > best.fit + 0.05:
            best = other
    return best


@cython.cfunc
def _refined(now: Sweep, sight: Sight, stride: cython.int, guess: Match, rounds: cython.int) -> Match:
    """Gauss-Newton steps with a robust loss that narrows each round. The last pass only measures the fit."""
    i: cython.int
    done: cython.int = 0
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
            worth = min(now.width[i] / WALL_WIDTH, 1.0) ** 2 * min(now.r[i], 2.0)
            total += worth
            seen = sight.aim(now.px[i], now.py[i])
            i += stride - 1
            j = sight.beam
            if not seen or last.count[j] < 3:
                continue
            along = wrap(j - last.head[j], last.n)
            side = cython.cast(cython.int, min(1 + 0.06 * sight.per_step / last.r[j], last.n))
            a, b = wrap(j - min(side, along), last.n), wrap(j + min(side, last.count[j] - 1 - along), last.n)
            nx, ny = last.py[a] - last.py[b] + 0.0, last.px[b] - last.px[a] + 0.0
            norm = 1 / (length(nx, ny) + 1e-9)
            nx, ny = nx * norm, ny * norm
            miss = nx * (last.px[j] - sight.x) + ny * (last.py[j] - sight.y)
            if fabs(last.r[j] - sight.reach) > 0.6:
                continue
            fitting += worth * closeness(miss, TOLERANCE)
            w, nt = worth * closeness(miss, scale) ** 2, ny * (sight.x - found.x) - nx * (sight.y - found.y)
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
def _best_turn(now: Sweep, sight: Sight, stride: cython.int, x: cython.double, y: cython.double) -> cython.double:
    """The turn at which the two profiles of range agree best."""
    k: cython.int
    i: cython.int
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
