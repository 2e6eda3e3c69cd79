# cython: initializedcheck=False
"""Per-beam work that involves the robot or its other senses: its body, its tilt, intensities and sectors."""

import cython
from cython import double

if False:  # for linters; the .pxd supplies these
    from math import atan2, cos, fabs, floor, sin

    from robo_ml.perception.obstacles.declared import INFINITY, NOTHING, length
    from robo_ml.perception.obstacles.sweep_loops import Sweep

TURN = cython.declare(double, 6.283185307179586)
BODY_SLACK = cython.declare(double, 0.03)  # metres by which a part of the body may seem to move
BODY_TRAVEL = cython.declare(double, 0.5)  # metres that a return must ride along to be body
BRIGHTEST = cython.declare(double, 1e9)


@cython.locals(bins=cython.int, i=cython.int, b=cython.int, within=cython.bint, k=cython.int, r=double)
def find_body(
    now: Sweep,
    start: double,
    step: double,
    inside: double[:, ::1],
    body: double[:, ::1],
    travel: double,
    found: cython.uchar[::1],
) -> None:
    """Mark the returns from the robot's body, and take them out of the sweep. Learn, if the robot has `travel`led.

    Both tables have a row for each bearing. `inside` holds the ranges at which a beam enters and leaves the footprint.
    `body` holds a range, and the distance for which a return has stayed at it.
    """
    bins = cython.cast(cython.int, body.shape[0])
    travel *= min(1.0, step * bins / TURN)  # several beams may share a bearing
    for i in range(now.n):
        r = now.r[i]
        if r == NOTHING:
            continue
        b = _slot((start + step * i) / TURN, bins)
        within = inside[b, 0] <= r < inside[b, 1]
        if travel > 0 and within and fabs(r - body[b, 0]) < BODY_SLACK:
            body[b, 0] += 0.1 * (r - body[b, 0])
            body[b, 1] = min(body[b, 1] + travel, 4 * BODY_TRAVEL)
        elif travel > 0:
            body[b, 1] = max(body[b, 1] - travel / 2, 0.0)
            if within and body[b, 1] == 0:
                body[b, 0] = r
        for k in range(b + bins - 1, b + bins + 2 if within else 0):
            if body[k % bins, 1] >= BODY_TRAVEL and fabs(r - body[k % bins, 0]) < BODY_SLACK:
                found[i], now.r[i] = True, NOTHING


@cython.locals(i=cython.int, drop=double)
def mark_floor(now: Sweep, dip_x: double, dip_y: double) -> None:
    """How nearly each return is on the floor. A point's drop, as a share of the laser's height, is `dip` times it."""
    for i in range(now.n):
        drop = dip_x * now.px[i] + dip_y * now.py[i]
        now.floor[i] = max(0.0, min(1.0, (drop - 0.7) / 0.2, (1.6 - drop) / 0.3))


@cython.locals(i=cython.int, total=double, count=double)
def mark_dim(now: Sweep, intensities: cython.float[::1]) -> None:
    """How dim each return is against the scan's smooth surfaces: 0 from as bright as their mean, 1 for no light."""
    total = count = 0.0
    for i in range(now.n):
        if now.count[i] >= 3 and 0 < intensities[i] < BRIGHTEST:
            total, count = total + intensities[i], count + 1
    for i in range(now.n if count else 0):
        if 0 < intensities[i] < BRIGHTEST:
            now.shine[i] = max(0.0, 1 - intensities[i] * (count / total))


@cython.locals(k=cython.int, sectors=cython.int, i=cython.int, hit=cython.bint, c=double, s=double, turn_c=double)
@cython.locals(turn_s=double, r=double, x=double, y=double, from_x=double, from_y=double, to_x=double, to_y=double)
@cython.locals(xx=double, xy=double, yx=double, yy=double, tx=double, ty=double, nearest=double, edge=double)
def fill_sectors(
    ranges: cython.float[::1],
    probability: cython.float[::1],
    low: double,
    high: double,
    first: double,
    step: double,
    mount: double[:, ::1],
    out: cython.float[:, ::1],
) -> None:
    """Write the range and probability of the nearest return in each sector around the base into the rows of `out`.

    `out` comes as NaN. A sector that has beams but no return gets an infinite range. `mount` is a 2 x 3 transform.
    The first sector is centred straight behind.
    """
    sectors = cython.cast(cython.int, out.shape[1])
    low, high = max(low, 1e-3), min(high, NOTHING)
    xx, xy, tx, yx, yy, ty = mount[0, 0], mount[0, 1], mount[0, 2], mount[1, 0], mount[1, 1], mount[1, 2]
    c, s, turn_c, turn_s = cos(first), sin(first), cos(step), sin(step)
    k, nearest, from_x, from_y, to_x, to_y = 0, 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(ranges.shape[0]):
        hit = low < ranges[i] < high
        r = ranges[i] if hit else 100.0
        x, y = r * (xx * c + xy * s) + tx, r * (yx * c + yy * s) + ty
        c, s = c * turn_c - s * turn_s, s * turn_c + c * turn_s
        if from_x * y < from_y * x or to_x * y >= to_y * x:  # left the last sector
            k = _slot(atan2(y, x) / TURN + 0.5 + 0.5 / sectors, sectors)
            edge = (k - 0.5) * TURN / sectors - TURN / 2
            from_x, from_y, to_x, to_y = cos(edge), sin(edge), cos(edge + TURN / sectors), sin(edge + TURN / sectors)
            if out[0, k] != out[0, k]:
                out[0, k], out[1, k] = INFINITY, 0
            nearest = out[0, k] * out[0, k]
        if hit and x * x + y * y < nearest:
            nearest = x * x + y * y
            out[0, k], out[1, k] = length(x, y), probability[i]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
@cython.locals(part=double)
def _slot(turns: double, count: cython.int) -> cython.int:
    """Which of `count` equal parts of a circle an angle falls in."""
    part = (turns - floor(turns)) * count
    return cython.cast(cython.int, part) if 0 <= part < count else 0
