"""Measure what one scan shows of one doorway.

Everything is in the doorway's own coordinates: u runs along it from the first jamb, and v across it, away from the
lidar. The lidar is at (u0, v0), with v0 below 0.
"""

import cython

if False:  # for linters; the .pxd supplies C's
    from math import sqrt

SLAB = cython.declare(cython.double, 0.25)  # metres either side of the line where a leaf may seem to be
FLANK = cython.declare(cython.double, 0.5)  # metres of wall that are looked at beside each jamb
PARALLEL = cython.declare(cython.double, 0.25)  # slope of a surface that lies along the doorway
AJAR = cython.declare(cython.double, 0.6)  # slope of a leaf that is too little open to pass
BODY = cython.declare(cython.double, 0.33)  # metres: a person can look flat over this length
BINS = cython.declare(cython.int, 64)


def measure(
    rays: cython.double[:, ::1],
    segments: cython.double[:, ::1],
    x1: cython.double,
    y1: cython.double,
    x2: cython.double,
    y2: cython.double,
) -> tuple:
    """The fields of `sensor.View` for the doorway between two jambs, which are measured from the lidar."""
    width: cython.double = sqrt((x2 - x1) ** 2 + (y2 - y1) ** 2)
    ux: cython.double = (x2 - x1) / width
    uy: cython.double = (y2 - y1) / width
    side: cython.double = 1.0 if ux * y1 - uy * x1 > 0 else -1.0
    vx: cython.double = -uy * side
    vy: cython.double = ux * side
    u0: cython.double = -(x1 * ux + y1 * uy)
    v0: cython.double = -(x1 * vx + y1 * vy)
    if not (v0 < -0.01 and 0.01 < width < 1e3):
        return 0.0, 0.0, 0.0, 0.0, 0, 0, 0.0, 0.0
    size: cython.double = (width + 2 * FLANK) / BINS
    margin: cython.double = min(0.15, 0.2 * width)
    flat = cython.declare(cython.double[64])  # for each bin along u: how surely a surface closes it
    near = cython.declare(cython.double[64])  # range of the nearest return on the rays through the bin
    hit_u = cython.declare(cython.double[64])
    hit_v = cython.declare(cython.double[64])
    i: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for k in range(BINS):
        flat[k], near[k] = 0.0, 1e9

    face: cython.double = 0.0
    weight: cython.double = 0.1
    for i in range(segments.shape[0]):
        ua: cython.double = u0 + segments[i, 0] * ux + segments[i, 1] * uy
        va: cython.double = v0 + segments[i, 0] * vx + segments[i, 1] * vy
        ub: cython.double = u0 + segments[i, 2] * ux + segments[i, 3] * uy
        vb: cython.double = v0 + segments[i, 2] * vx + segments[i, 3] * vy
        if ua > ub:
            ua, va, ub, vb = ub, vb, ua, va
        if not (ub > -FLANK and ua < width + FLANK and abs(vb - va) < AJAR * (ub - ua)):
            continue
        slope: cython.double = (vb - va) / (ub - ua)
        middle: cython.double = va + slope * ((max(ua, -FLANK) + min(ub, width + FLANK)) / 2 - ua)
        along: cython.bint = abs(slope) < PARALLEL and abs(middle) < SLAB
        hinged: cython.bint = min(abs(va - slope * ua), abs(va + slope * (width - ua))) < SLAB - 0.05
        if not (along or (hinged and ub - ua > BODY and ua > -SLAB and ub < width + SLAB)):
            continue
        for k in range(int(max(0.0, (ua + FLANK) / size + 0.5)), int(min(BINS, (ub + FLANK) / size + 0.5))):
            flat[k] = max(flat[k], 1.0 if ub - ua > BODY else 0.5)
            if along and not 0 < (k + 0.5) * size - FLANK < width:
                face, weight = face + middle * size, weight + size
    face /= weight

    leaf: cython.double = 0.0
    patch: cython.double = 0.0
    opening: cython.double = 0.0
    start: cython.double = -FLANK
    for k in range(BINS):
        u: cython.double = (k + 0.5) * size - FLANK
        if margin < u < width - margin:
            leaf += size * (flat[k] == 1.0)
            patch += size * (flat[k] == 0.5)
        if flat[k] == 1.0:
            start = u + size / 2
        elif u > margin and start < width - margin:
            opening = max(opening, u + size / 2 - start)

    deep: cython.int = 0
    shallow: cython.int = 0
    low: cython.double = width
    high: cython.double = 0.0
    for i in range(rays.shape[0]):
        dv: cython.double = rays[i, 0] * vx + rays[i, 1] * vy
        if not dv > 0.02:
            continue
        du: cython.double = rays[i, 0] * ux + rays[i, 1] * uy
        u = u0 + (face - v0) * du / dv
        if not -FLANK < u < width + FLANK:
            continue
        r: cython.double = rays[i, 2]
        k = min(BINS - 1, int((u + FLANK) / size))
        if 0 < r < near[k] and v0 + r * dv > -width:
            near[k], hit_u[k], hit_v[k] = r, u0 + r * du, v0 + r * dv
        if not 0 < u < width or flat[k] == 1.0:
            continue
        depth: cython.double = v0 + r * dv
        if depth > max(SLAB, face + SLAB - 0.05):
            deep += 1
            low, high = min(low, u), max(high, u)
        elif depth > face + 0.1:
            shallow += 1

    # The widest way between the returns, with the jambs standing in at both ends.
    count: cython.Py_ssize_t = 1
    way_u = cython.declare(cython.double[66])
    way_v = cython.declare(cython.double[66])
    way = cython.declare(cython.double[66])
    way_u[0], way_v[0] = -margin, face
    for k in range(BINS):
        if near[k] < 1e9 and abs(hit_v[k]) < min(width, 1.0) and -margin < hit_u[k] < width + margin:
            way_u[count], way_v[count] = hit_u[k], hit_v[k]
            count += 1
    way_u[count], way_v[count] = width + margin, face
    for i in range(count):
        way[i] = 1e9
    clear: cython.double = 0.0
    for i in range(count):
        nearest: cython.double = 1e9
        for k in range(count, i, -1):
            nearest = min(nearest, (way_u[k] - way_u[i]) ** 2 + (way_v[k] - way_v[i]) ** 2)
            way[k - 1] = min(way[k - 1], nearest)
        clear = max(clear, way[i])
    core: cython.double = width - 2 * margin
    return (
        leaf / core,
        patch / core,
        opening,
        weight - 0.1,
        deep,
        shallow,
        max(0.0, high - low),
        min(width, sqrt(clear)),
    )
