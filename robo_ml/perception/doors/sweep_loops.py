"""Turn a scan into rays on the floor plan, and its returns into straight segments."""

import cython

if False:  # for linters; the .pxd supplies C's
    from math import atan2, cos, sin, sqrt

FARTHEST = cython.declare(cython.double, 1000.0)  # metres
STRAIGHT = cython.declare(cython.double, 0.035)  # metres that a return may lie off its segment, if the lidar is good
ROUGHEST = cython.declare(cython.double, 0.12)  # the same for the noisiest lidar
SPECK = cython.declare(cython.double, 0.15)  # metres by which a lone return stands out
BRIDGED = cython.declare(cython.int, 3)  # neighbouring beams without a return that a surface may have
SHORTEST = cython.declare(cython.double, 0.1)  # metres
WIDEST_STEP = cython.declare(cython.double, 0.3)  # metres between neighbouring returns of one surface
GRAZING = cython.declare(cython.double, 8.0)  # how much wider than head-on that step may be


def place_rays(
    ranges: cython.float[::1],
    stride: cython.Py_ssize_t,
    angle: cython.double,
    step: cython.double,
    range_min: cython.double,
    range_max: cython.double,
    xx: cython.double,
    xy: cython.double,
    yx: cython.double,
    yy: cython.double,
    drift_x: cython.double,
    drift_y: cython.double,
    rays: cython.double[:, ::1],
) -> None:
    """Fill `rays` with the direction and length of every `stride`th beam; a beam with no return has length 0.

    (xx, xy) and (yx, yy) are the lidar's axes on the floor. The lidar moves by the drift during the scan, and
    rays start from the middle of that move.
    """
    count: cython.Py_ssize_t = min(rays.shape[0], (ranges.shape[0] + stride - 1) // stride)
    i: cython.Py_ssize_t
    c: cython.double = cos(angle)
    s: cython.double = sin(angle)
    turn_c: cython.double = cos(step * stride)
    turn_s: cython.double = sin(step * stride)
    for i in range(count):
        r: cython.double = ranges[i * stride]
        x: cython.double = c * xx + s * yx
        y: cython.double = c * xy + s * yy
        hit: cython.bint = max(range_min, 0.02) < r < min(range_max, FARTHEST)
        if hit:
            late: cython.double = (i + 0.5) / count - 0.5
            x, y = r * x + late * drift_x, r * y + late * drift_y
        length: cython.double = sqrt(x * x + y * y) + 1e-12
        rays[i, 0], rays[i, 1], rays[i, 2] = x / length, y / length, length if hit else 0.0
        c, s = c * turn_c - s * turn_s, s * turn_c + c * turn_s


@cython.cfunc
@cython.exceptval(check=False)
def _despeckle(rays: cython.double[:, ::1], reach: cython.double) -> cython.double:
    """Drop lone returns between two that agree, and return how far the lidar's noise may take one off a surface."""
    tally = cython.declare(cython.int[32])  # of returns, by millimetres off the mean of their neighbours
    count: cython.int = 0
    i: cython.Py_ssize_t
    for i in range(32):
        tally[i] = 0
    for i in range(1, rays.shape[0] - 1):
        before: cython.double = rays[i - 1, 2]
        after: cython.double = rays[i + 1, 2]
        if 0 < before < reach and abs(after - before) < SPECK and rays[i, 2] > 0:
            off: cython.double = abs(rays[i, 2] - (before + after) / 2)
            if not off <= SPECK:
                rays[i, 2] = 0
            else:
                tally[cython.cast(cython.int, min(31.0, 1000 * off))] += 1
                count += 1
    i, count = 0, count // 2
    while i < 31 and count > tally[i]:
        i, count = i + 1, count - tally[i]
    return min(ROUGHEST, max(STRAIGHT, 0.0065 * i))  # five standard deviations, from the median


def find_segments(
    rays: cython.double[:, ::1], spacing: cython.double, reach: cython.double, segments: cython.double[:, ::1]
) -> cython.Py_ssize_t:
    """Fill `segments` with the two ends of each straight stretch within `reach`, and return how many there are.

    `spacing` is the angle between rays. Specks are dropped from `rays`, and runs of returns are split at corners.
    """
    found: cython.Py_ssize_t = 0
    first: cython.Py_ssize_t = 0
    last: cython.Py_ssize_t
    corner: cython.Py_ssize_t
    slack: cython.double = _despeckle(rays, reach)
    while first < rays.shape[0] - 2:
        end: cython.Py_ssize_t = _end_of_run(rays, first, spacing, reach, slack)
        while end - first >= 2 and found < segments.shape[0]:
            last, corner = -1, end
            while corner != last:
                last = corner
                corner = _corner(rays, first, last, slack)
            found += _fit(rays, first, last, segments, found)
            first = last
        first = end + 1
    return found


@cython.cfunc
@cython.exceptval(check=False)
def _end_of_run(
    rays: cython.double[:, ::1],
    first: cython.Py_ssize_t,
    spacing: cython.double,
    reach: cython.double,
    slack: cython.double,
) -> cython.Py_ssize_t:
    """The last return that is joined to `first`."""
    last: cython.Py_ssize_t = first
    if not 0 < rays[first, 2] < reach:
        return first
    while last + 1 < rays.shape[0]:
        after: cython.Py_ssize_t = last + 1
        while rays[after, 2] == 0 and after + 1 < rays.shape[0] and after - last <= BRIDGED:
            after += 1
        r: cython.double = rays[after, 2]
        dx: cython.double = r * rays[after, 0] - rays[last, 2] * rays[last, 0]
        dy: cython.double = r * rays[after, 1] - rays[last, 2] * rays[last, 1]
        widest: cython.double = min(WIDEST_STEP, 2 * slack + GRAZING * spacing * r)
        if not (0 < r < reach and dx * dx + dy * dy < widest * widest):
            break
        last = after
    return last


@cython.cfunc
@cython.exceptval(check=False)
def _corner(
    rays: cython.double[:, ::1], first: cython.Py_ssize_t, last: cython.Py_ssize_t, slack: cython.double
) -> cython.Py_ssize_t:
    """The return farthest from the chord, or `last` if the stretch is straight."""
    x: cython.double = rays[first, 2] * rays[first, 0]
    y: cython.double = rays[first, 2] * rays[first, 1]
    dx: cython.double = rays[last, 2] * rays[last, 0] - x
    dy: cython.double = rays[last, 2] * rays[last, 1] - y
    worst: cython.double = slack * sqrt(dx * dx + dy * dy)
    corner: cython.Py_ssize_t = last
    i: cython.Py_ssize_t
    for i in range(first + 1, last):
        off: cython.double = abs((rays[i, 2] * rays[i, 0] - x) * dy - (rays[i, 2] * rays[i, 1] - y) * dx)
        if off > worst and rays[i, 2] > 0:
            worst, corner = off, i
    return corner


@cython.cfunc
@cython.exceptval(check=False)
def _fit(
    rays: cython.double[:, ::1],
    first: cython.Py_ssize_t,
    last: cython.Py_ssize_t,
    segments: cython.double[:, ::1],
    row: cython.Py_ssize_t,
) -> cython.int:
    """Write the least-squares line through these returns to `row`. Returns 1, or 0 if the stretch is too short."""
    n: cython.double = 0.0
    sx: cython.double = 0.0
    sy: cython.double = 0.0
    sxy: cython.double = 0.0
    excess: cython.double = 0.0
    x: cython.double
    y: cython.double
    i: cython.Py_ssize_t
    for i in range(first, last + 1):
        x, y = rays[i, 2] * rays[i, 0], rays[i, 2] * rays[i, 1]
        n, sx, sy, sxy, excess = n + (rays[i, 2] > 0), sx + x, sy + y, sxy + x * y, excess + x * x - y * y
    if n < 3:
        return 0
    x, y = sx / n, sy / n
    angle: cython.double = 0.5 * atan2(2 * (sxy - n * x * y), excess - n * (x * x - y * y))
    c: cython.double = cos(angle)
    s: cython.double = sin(angle)
    start: cython.double = (rays[first, 2] * rays[first, 0] - x) * c + (rays[first, 2] * rays[first, 1] - y) * s
    end: cython.double = (rays[last, 2] * rays[last, 0] - x) * c + (rays[last, 2] * rays[last, 1] - y) * s
    segments[row, 0], segments[row, 1] = x + start * c, y + start * s
    segments[row, 2], segments[row, 3] = x + end * c, y + end * s
    return abs(end - start) >= SHORTEST
