"""Loops over an occupancy grid. Lengths are in cells; a cell above 0 is occupied, below 0 free, and 0 unknown."""

import cython

if False:  # for linters; the .pxd supplies C's
    from math import sqrt

HIT = cython.declare(cython.int, 6)  # against 1 for a beam that passes
FULL = cython.declare(cython.int, 18)
EMPTY = cython.declare(cython.int, -8)
SHORT = cython.declare(cython.double, 2.0)  # cells before a return that its beam leaves alone
BEYOND = cython.declare(cython.double, 12.0)  # cells: a beam that goes this far past an occupied one undoes a hit
ROUND = cython.declare(cython.int, 40)  # cells within which a way round is sought
WAY = cython.declare(cython.int, 4)  # cells that such a way needs clear on each side


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _inside(cells: cython.schar[:, ::1], x: cython.double, y: cython.double) -> cython.bint:
    return 0 <= x < cells.shape[1] and 0 <= y < cells.shape[0]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _at(cells: cython.schar[:, ::1], x: cython.double, y: cython.double) -> cython.int:
    return cells[cython.cast(cython.int, y), cython.cast(cython.int, x)] if _inside(cells, x, y) else 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _add(cells: cython.schar[:, ::1], x: cython.double, y: cython.double, change: cython.int) -> cython.void:
    if _inside(cells, x, y):
        row: cython.int = cython.cast(cython.int, y)
        column: cython.int = cython.cast(cython.int, x)
        level: cython.int = max(EMPTY, min(FULL, cells[row, column] + change))
        cells[row, column] = level if level != 0 else -1


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _across(
    cells: cython.schar[:, ::1],
    x: cython.double,
    y: cython.double,
    dx: cython.double,
    dy: cython.double,
    band: cython.int,
) -> cython.int:
    """1 if a cell within `band` of the line is occupied here, else -1 if most are free, else 0."""
    free: cython.int = 0
    k: cython.int
    for k in range(-band, band + 1):
        level: cython.int = _at(cells, x - k * dy, y + k * dx)
        if level > 0:
            return 1
        free += level < 0
    return -1 if free > band else 0


def draw(
    cells: cython.schar[:, ::1],
    x: cython.double,
    y: cython.double,
    rays: cython.double[:, ::1],
    segments: cython.double[:, ::1],
    scale: cython.double,
    reach: cython.double,
    first: cython.Py_ssize_t,
    stride: cython.Py_ssize_t,
) -> None:
    """Add a sweep from (x, y), at `scale` cells a metre. Only every `stride`th ray clears the cells on its way."""
    i: cython.Py_ssize_t = first
    k: cython.int
    while i < rays.shape[0]:
        dx: cython.double = rays[i, 0]
        dy: cython.double = rays[i, 1]
        length: cython.double = rays[i, 2] * scale
        for k in range(cython.cast(cython.int, min(length - SHORT, reach))):
            level: cython.int = _at(cells, x + k * dx, y + k * dy)
            if level > EMPTY:
                _add(cells, x + k * dx, y + k * dy, -min(HIT, level + 1) if level > 0 and length - k > BEYOND else -1)
        i += stride
    for i in range(rays.shape[0]):
        length = rays[i, 2] * scale
        if 0 < length < reach:
            _add(cells, x + length * rays[i, 0], y + length * rays[i, 1], HIT)
    for i in range(segments.shape[0]):  # fills in walls that are seen slantwise
        dx, dy = (segments[i, 2] - segments[i, 0]) * scale, (segments[i, 3] - segments[i, 1]) * scale
        length = sqrt(dx * dx + dy * dy)
        for k in range(cython.cast(cython.int, min(length, 2 * reach))):
            _add(cells, x + segments[i, 0] * scale + k * dx / length, y + segments[i, 1] * scale + k * dy / length, 2)


def strips(
    cells: cython.schar[:, ::1],
    x: cython.double,
    y: cython.double,
    dx: cython.double,
    dy: cython.double,
    steps: cython.int,
    band: cython.int,
) -> list:
    """The occupied and free shares of four strips from (x, y), each `band` cells wide on either side.

    They run along the unit vector (dx, dy), twice as far, to the left and to the right.
    """
    found = []
    strip: cython.int
    k: cython.int
    for strip in range(4):
        turn: cython.int = (strip == 2) - (strip == 3)
        ux: cython.double = -turn * dy if turn else dx
        uy: cython.double = turn * dx if turn else dy
        inset: cython.int = band if turn else 0
        count: cython.int = max(1, 2 * steps if strip == 1 else steps)
        occupied: cython.double = 0
        free: cython.double = 0
        for k in range(count):
            kind: cython.int = _across(
                cells, x + inset * dx + k * ux, y + inset * dy + k * uy, ux, uy, band + turn * turn
            )
            occupied += kind > 0
            free += kind < 0
        found.append((occupied / count, free / count))
    return found


def gaps(
    cells: cython.schar[:, ::1],
    x: cython.double,
    y: cython.double,
    segments: cython.double[:, ::1],
    scale: cython.double,
    shortest: cython.double,
    narrowest: cython.int,
    widest: cython.int,
) -> list:
    """The ends of each free gap between occupied cells, in line with a segment at least `shortest` long."""
    found = []
    i: cython.Py_ssize_t
    k: cython.int
    way: cython.int
    for i in range(segments.shape[0]):
        dx: cython.double = (segments[i, 2] - segments[i, 0]) * scale
        dy: cython.double = (segments[i, 3] - segments[i, 1]) * scale
        length: cython.double = sqrt(dx * dx + dy * dy)
        if not length > shortest:
            continue
        dx, dy = dx / length, dy / length
        for way in range(2):
            ex: cython.double = x + segments[i, 2 - 2 * way] * scale
            ey: cython.double = y + segments[i, 3 - 2 * way] * scale
            last: cython.int = -3
            free: cython.int = 0
            k = -2
            while k - last <= widest and last < 2 * narrowest:
                kind: cython.int = _across(cells, ex + k * dx, ey + k * dy, dx, dy, 2)
                free += kind < 0
                if kind > 0:
                    if k - last >= narrowest and free > 0.6 * (k - last):
                        found.append((ex + last * dx, ey + last * dy, ex + k * dx, ey + k * dy))
                    last, free = k, 0
                k += 1
            dx, dy = -dx, -dy
    return found


def room(
    cells: cython.schar[:, ::1],
    x1: cython.double,
    y1: cython.double,
    x2: cython.double,
    y2: cython.double,
    enough: cython.double,
) -> tuple:
    """Flood the free cells on the left of a gap, two at a step, without crossing it.

    Returns how far from the gap's line the flood gets, and whether it comes round to the right.
    It stops at a depth of `enough`.
    """
    side: cython.int = ROUND + 1
    middle: cython.int = ROUND // 2
    seen = cython.declare(cython.uchar[1681])
    queue = cython.declare(cython.short[1681])
    k: cython.int
    for k in range(side * side):
        seen[k] = 0
    width: cython.double = sqrt((x2 - x1) ** 2 + (y2 - y1) ** 2) + 1e-9
    dx: cython.double = (x2 - x1) / width
    dy: cython.double = (y2 - y1) / width
    head: cython.int = 0
    tail: cython.int = 0
    depth: cython.double = 0
    for k in range(15):
        queue[tail] = (middle + 2 + k // 5) * side + middle - 2 + k % 5
        seen[queue[tail]] = 1
        tail += 1
    while head < tail and depth < enough:
        row: cython.int = queue[head] // side
        column: cython.int = queue[head] % side
        head += 1
        u: cython.double = 2 * (column - middle)
        v: cython.double = 2 * (row - middle)
        x: cython.double = (x1 + x2) / 2 + u * dx - v * dy
        y: cython.double = (y1 + y2) / 2 + u * dy + v * dx
        if (v == 0 and abs(u) <= width / 2 + 4) or _at(cells, x, y) >= 0:
            continue
        if _across(cells, x, y, dx, dy, WAY) > 0 or _across(cells, x, y, dy, -dx, WAY) > 0:
            continue
        if v == -6 and abs(u) < width / 2:
            return depth, True
        depth = max(depth, v)
        for k in range(4):
            r: cython.int = row + (k == 0) - (k == 1)
            c: cython.int = column + (k == 2) - (k == 3)
            if 0 <= r < side and 0 <= c < side and not seen[r * side + c]:
                queue[tail], seen[r * side + c] = r * side + c, 1
                tail += 1
    return depth, False
