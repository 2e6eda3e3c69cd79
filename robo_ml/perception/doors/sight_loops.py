"""Measure what one scan shows of one doorway.

All is in the doorway's own coordinates: u runs along it from the first jamb, and v across it, away from the lidar.
The doorway and a stretch of wall on each side are cut into BINS equal parts along u.
"""

import cython

if False:  # for linters; the .pxd supplies C's
    from math import sqrt

SLAB = cython.declare(cython.double, 0.25)  # metres either side of the line where a leaf may seem to be
FLANK = cython.declare(cython.double, 0.5)  # metres of wall that are looked at beside each jamb
PARALLEL = cython.declare(cython.double, 0.25)  # slope of a surface that lies along the doorway
AJAR = cython.declare(cython.double, 0.6)  # slope of a leaf that is too little open to pass
RECESS = cython.declare(cython.double, 0.18)  # metres behind the wall's face from which a leaf hides in slant views
BODY = cython.declare(cython.double, 0.33)  # metres: a person can look flat over this length
SHIFT = cython.declare(cython.double, 0.05)  # metres of pose error that a ray must stay inside the doorway for
BINS = cython.declare(cython.int, 64)
FAR = cython.declare(cython.double, 1e9)


@cython.final
@cython.cclass
class Doorway:
    """The working of one measurement."""

    width = cython.declare(cython.double)
    margin = cython.declare(cython.double)  # what pose error may hide of each end
    size = cython.declare(cython.double)  # of a bin
    u0 = cython.declare(cython.double)  # the lidar
    v0 = cython.declare(cython.double)
    ux = cython.declare(cython.double)  # the axes
    uy = cython.declare(cython.double)
    vx = cython.declare(cython.double)
    vy = cython.declare(cython.double)
    face = cython.declare(cython.double)  # where the wall is seen, across the line
    backdrop = cython.declare(
        cython.double
    )  # where a long surface lies just too far behind to be the leaf: a wall, from a poor pose
    flat = cython.declare(cython.double[64])  # for each bin: 1 if a long surface closes it, 0.5 if a short one does
    near = cython.declare(cython.double[64])  # for each bin: the range and the place of the nearest return on its rays
    hit_u = cython.declare(cython.double[64])
    hit_v = cython.declare(cython.double[64])
    leaf = cython.declare(cython.double)  # the rest are the fields of `sensor.View`
    patch = cython.declare(cython.double)
    opening = cython.declare(cython.double)
    panel = cython.declare(cython.bint)
    recessed = cython.declare(cython.bint)
    frame = cython.declare(cython.int)
    deep = cython.declare(cython.int)
    shallow = cython.declare(cython.int)
    spread = cython.declare(cython.double)


def measure(
    rays: cython.double[:, ::1],
    segments: cython.double[:, ::1],
    x1: cython.double,
    y1: cython.double,
    x2: cython.double,
    y2: cython.double,
) -> tuple:
    """The fields of `sensor.View` for the doorway between two jambs, which are measured from the lidar."""
    d: Doorway = Doorway()
    d.width = sqrt((x2 - x1) * (x2 - x1) + (y2 - y1) * (y2 - y1))
    d.ux, d.uy = (x2 - x1) / d.width, (y2 - y1) / d.width
    side: cython.double = 1.0 if d.ux * y1 - d.uy * x1 > 0 else -1.0
    d.vx, d.vy = -d.uy * side, d.ux * side
    d.u0, d.v0 = -(x1 * d.ux + y1 * d.uy), -(x1 * d.vx + y1 * d.vy)
    if not (d.v0 < -0.01 and 0.01 < d.width < 1e3):
        return 0.0, 0.0, 0.0, False, False, 0, 0, 0, 0.0, 0.0
    d.backdrop, d.panel, d.recessed = FAR, False, False
    d.size, d.margin = (d.width + 2 * FLANK) / BINS, min(0.15, 0.2 * d.width)
    k: cython.int
    for k in range(BINS):
        d.flat[k], d.near[k] = 0.0, FAR
    _mark_surfaces(d, segments)
    _cover(d)
    _follow_rays(d, rays)
    clear: cython.double = _widest_way(d) if d.deep else 0.0
    return d.leaf, d.patch, d.opening, d.panel, d.recessed, d.frame, d.deep, d.shallow, d.spread, clear


@cython.cfunc
@cython.exceptval(check=False)
def _mark_surfaces(d: Doorway, segments: cython.double[:, ::1]) -> cython.void:
    """Fill in `flat` and `face` from the segments that lie along the doorway, or swing a little from a jamb."""
    total: cython.double = 0.0
    weight: cython.double = 0.1  # metres of imagined wall right on the line
    back_from: cython.double = 0.0
    back_to: cython.double = 0.0
    i: cython.Py_ssize_t
    k: cython.int
    for i in range(segments.shape[0]):
        ua: cython.double = d.u0 + segments[i, 0] * d.ux + segments[i, 1] * d.uy
        va: cython.double = d.v0 + segments[i, 0] * d.vx + segments[i, 1] * d.vy
        ub: cython.double = d.u0 + segments[i, 2] * d.ux + segments[i, 3] * d.uy
        vb: cython.double = d.v0 + segments[i, 2] * d.vx + segments[i, 3] * d.vy
        if ua > ub:
            ua, va, ub, vb = ub, vb, ua, va
        if not (ub > -FLANK and ua < d.width + FLANK and abs(vb - va) < AJAR * (ub - ua)):
            continue
        slope: cython.double = (vb - va) / (ub - ua)
        middle: cython.double = va + slope * ((max(ua, -FLANK) + min(ub, d.width + FLANK)) / 2 - ua)
        along: cython.bint = abs(slope) < PARALLEL and abs(middle) < SLAB
        if abs(slope) < PARALLEL and RECESS <= middle < 2 * SLAB and min(ub, d.width) - max(ua, 0) > d.width / 2:
            d.backdrop, back_from, back_to = middle, max(ua, 0), min(ub, d.width)
        hinged: cython.bint = min(abs(va - slope * ua), abs(va + slope * (d.width - ua))) < SLAB - 0.05
        if not (along or (hinged and ub - ua > BODY and ua > -SLAB and ub < d.width + SLAB)):
            continue
        d.panel |= max(abs(ua), abs(ub - d.width)) < d.margin + SHIFT
        first: cython.int = cython.cast(cython.int, max(0.0, (ua + FLANK) / d.size + 0.5))
        for k in range(first, cython.cast(cython.int, min(BINS, (ub + FLANK) / d.size + 0.5))):
            d.flat[k] = max(d.flat[k], 1.0 if ub - ua > BODY else 0.5)
            if along and not 0 < (k + 0.5) * d.size - FLANK < d.width:
                total, weight = total + middle * d.size, weight + d.size
    d.face = total / weight
    d.recessed = weight > BODY and RECESS < d.backdrop - d.face < 1
    if d.recessed:  # the wall is where it should be, so the backdrop is a leaf
        for k in range(BINS):
            if back_from < (k + 0.5) * d.size - FLANK < back_to:
                d.flat[k] = 1.0


@cython.cfunc
@cython.exceptval(check=False)
def _cover(d: Doorway) -> cython.void:
    """Measure how much of the middle long and short surfaces close, and the widest stretch without a long one."""
    leaf: cython.double = 0.0
    patch: cython.double = 0.0
    opening: cython.double = 0.0
    start: cython.double = -d.margin
    share: cython.double = d.size / (d.width - 2 * d.margin)
    k: cython.int
    for k in range(BINS):
        u: cython.double = (k + 0.5) * d.size - FLANK
        if d.margin < u < d.width - d.margin:
            leaf += share * (d.flat[k] == 1.0)
            patch += share * (d.flat[k] == 0.5)
        if d.flat[k] == 1.0:
            start = max(start, u + d.size / 2)
        elif d.margin < u < d.width + d.margin and start < d.width - d.margin:
            opening = max(opening, u + d.size / 2 - start)
    d.leaf, d.patch, d.opening = leaf, patch, opening


@cython.cfunc
@cython.exceptval(check=False)
def _follow_rays(d: Doorway, rays: cython.double[:, ::1]) -> cython.void:
    """Count the returns on the frame, well beyond the doorway and just inside it, and keep each bin's nearest."""
    frame: cython.int = 0
    deep: cython.int = 0
    shallow: cython.int = 0
    low: cython.double = d.width
    high: cython.double = 0.0
    i: cython.Py_ssize_t
    for i in range(rays.shape[0]):
        r: cython.double = rays[i, 2]
        dv: cython.double = rays[i, 0] * d.vx + rays[i, 1] * d.vy
        if not (dv > 0.02 and r > 0):
            continue
        du: cython.double = rays[i, 0] * d.ux + rays[i, 1] * d.uy
        u: cython.double = d.u0 + r * du
        v: cython.double = d.v0 + r * dv
        frame += abs(v) < SLAB and -d.margin < abs(u - d.width / 2) - d.width / 2 < FLANK
        crossing: cython.double = d.u0 + (d.face - d.v0) * du / dv
        if not -FLANK < crossing < d.width + FLANK:
            continue
        k: cython.int = min(BINS - 1, cython.cast(cython.int, (crossing + FLANK) / d.size))
        if r < d.near[k] and v > -d.width:
            d.near[k], d.hit_u[k], d.hit_v[k] = r, u, v
        if abs(crossing - d.width / 2) > d.width / 2 - SHIFT * abs(du / dv) or d.flat[k] == 1.0:
            continue
        if abs(v - d.backdrop) < 0.1:
            continue
        on_jamb: cython.bint = v < d.face + 2 * SLAB - 0.05 and abs(abs(u - d.width / 2) - d.width / 2) < d.margin
        if v > max(SLAB, d.face + SLAB - 0.05) and not on_jamb:
            deep, low, high = deep + 1, min(low, crossing), max(high, crossing)
        elif v > d.face + 0.1:
            shallow += 1
    d.frame, d.deep, d.shallow, d.spread = frame, deep, shallow, max(0.0, high - low)


@cython.cfunc
@cython.exceptval(check=False)
def _widest_way(d: Doorway) -> cython.double:
    """A way through splits the returns into a left and a right group. Its width is the least distance between them."""
    u = cython.declare(cython.double[66])
    v = cython.declare(cython.double[66])
    way = cython.declare(cython.double[66])
    u[0], v[0], way[0] = -d.margin, d.face, FAR  # the jambs stand in at both ends
    count: cython.int = 1
    i: cython.int
    k: cython.int
    for k in range(BINS):
        if d.near[k] < FAR and abs(d.hit_v[k]) < min(d.width, 1.0) and -d.margin < d.hit_u[k] < d.width + d.margin:
            u[count], v[count], way[count] = d.hit_u[k], d.hit_v[k], FAR
            count += 1
    u[count], v[count] = d.width + d.margin, d.face
    widest: cython.double = 0.0
    for i in range(count):
        nearest: cython.double = FAR
        for k in range(count, i, -1):
            nearest = min(nearest, (u[k] - u[i]) * (u[k] - u[i]) + (v[k] - v[i]) * (v[k] - v[i]))
            way[k - 1] = min(way[k - 1], nearest)
        widest = max(widest, way[i])
    return min(d.width, sqrt(widest))
