# cython: initializedcheck=False
"""A row of features for each doubtful return. features.py names the columns."""

import cython
from cython import double

if False:  # for linters; the .pxd supplies these
    from math import fabs

    from robo_ml.perception.obstacles.declared import NOTHING, PAD, Column, closeness, length, squash, wrap
    from robo_ml.perception.obstacles.sight_loops import Sight
    from robo_ml.perception.obstacles.sweep_loops import Sweep

PLAIN_BEAMS = cython.declare(cython.int, 8)  # a smooth segment with this many beams...
PLAIN_WIDTH = cython.declare(double, 0.3)  # ...and this many metres is beyond doubt, unless it may be the floor
KNOWN_BEAMS = cython.declare(cython.int, 5)  # and so is one with this many that the last scan had too
SETTLED_GAP = cython.declare(double, 0.02)  # metres: a narrower one is too, if it is this near to a return...
SETTLED_STREAK = cython.declare(double, 0.5)  # ...of the last scan that had stood there for long
SHARED_ANGLE = cython.declare(double, 0.0062)  # radians from the first to the last beam that share a row, at most...
SHARED_DEPTH = cython.declare(double, 0.015)  # ...and metres by which their ranges differ from the first's


@cython.locals(known=cython.bint, k=cython.int, i=cython.int, tail=cython.int, first=cython.int, span=cython.int)
def pick_doubtful(now: Sweep, earlier: list) -> cython.int:
    """Give a row to each return that needs judging, a segment's together, and count the rows.

    On a fine lidar, neighbours at one range share a row, which describes the middle one.
    """
    sight: Sight = Sight(now, earlier[0] if earlier else now)
    now.rows, now.doubtful, now.settled_thin, known, first, span = 0, 0, 0, False, 0, 0
    for k in range(now.n):
        i = wrap(now.first + k, now.n)
        now.flicker[i], now.company[i], now.streak[i] = 0, 0, 1
        if i == now.head[i]:
            known = now.count[i] >= PLAIN_BEAMS and now.width[i] >= PLAIN_WIDTH
            if not known and now.count[i] >= KNOWN_BEAMS and len(earlier):
                tail = wrap(i + now.count[i] - 2, now.n)
                known = _was_there(sight, now, wrap(i + 1, now.n)) and _was_there(sight, now, tail)
            if not known and now.count[i] and len(earlier) > 2:
                known = _has_settled(sight, now, now.middle(i)) and (now.count[i] != 2 or _has_settled(sight, now, i))
                now.settled_thin += now.count[i] if known and now.count[i] <= 2 else 0
        if not now.count[i] or (known and now.floor[i] == 0):
            now.row[i], span = -1, 0
            continue
        if (
            not span
            or i == now.head[i]
            or span * now.step > SHARED_ANGLE
            or fabs(now.r[i] - now.r[first]) > SHARED_DEPTH
        ):
            first, span = i, 0
            now.rows += 1
        span += 1
        now.doubtful += 1
        now.row[i], now.beam[now.rows - 1], now.span[now.rows - 1] = now.rows - 1, wrap(first + span // 2, now.n), span
    return now.rows


@cython.locals(row=cython.int, i=cython.int, p=cython.int, k=cython.int, r=double, spacing=double, left=double)
@cython.locals(right=double, left2=double, right2=double, unit=double, support=double, jumps=double, alike=double)
def describe_shape(now: Sweep, table: cython.float[:, ::1]) -> None:
    """How each return sits among the neighbouring beams."""
    for row in range(now.rows):
        i = now.beam[row]
        p = i + PAD
        r = now.r[i]
        spacing = r * now.step
        left, right = now.padded[p - 1] - r, now.padded[p + 1] - r
        left2, right2 = now.padded[p - 2] - r, now.padded[p + 2] - r
        unit = 0.02 + spacing
        support, jumps = 0.0, 0.0
        for k in range(1, 5):
            alike = 0.04 + 1.5 * k * spacing
            support += (fabs(now.padded[p - k] - r) < alike) + (fabs(now.padded[p + k] - r) < alike)
        for k in range(p - 6, p + 6):
            jumps += fabs(now.padded[k + 1] - now.padded[k]) > 0.08 + 3 * spacing
        table[row, Column.NEAR_GAP] = squash(min(fabs(left), fabs(right)), unit)
        table[row, Column.FAR_GAP] = squash(max(fabs(left), fabs(right)), 3 * unit)
        table[row, Column.SECOND_GAP] = squash(min(fabs(left2), fabs(right2)), 2 * unit)
        table[row, Column.BEND] = squash(fabs(left + right), 0.04)
        table[row, Column.RUN_ON] = squash(min(fabs(left2 - 2 * left), fabs(right2 - 2 * right)), 0.04)
        table[row, Column.SUPPORT] = support / 8
        table[row, Column.BETWEEN] = squash(max(min(-min(left, right), max(left, right)), 0.0), 0.15)
        table[row, Column.IN_FRONT] = squash(max(min(left, right), 0.0), 0.15)
        table[row, Column.BEHIND] = squash(max(-max(left, right), 0.0), 0.15)
        table[row, Column.BESIDE_NOTHING] = 0.5 * ((now.padded[p - 1] == NOTHING) + (now.padded[p + 1] == NOTHING))
        table[row, Column.JUMPY] = jumps / 12
        table[row, Column.FAR] = squash(r, 2.0)
        table[row, Column.SPARSE] = squash(spacing, 0.025)
        table[row, Column.NOISY] = squash(now.noise, 0.015)
        table[row, Column.DIM] = now.shine[i]
        table[row, Column.FLOOR] = now.floor[i]
        table[row, Column.PATCHY] = squash(now.patchy, 0.06)


@cython.locals(row=cython.int, k=cython.int, age=cython.int, side=cython.int, i=cython.int, share=double, unit=double)
@cython.locals(seen=double, streak=double, roughly=double)
def describe_past(now: Sweep, earlier: list, table: cython.float[:, ::1]) -> None:
    """What the `earlier` sweeps, newest first, saw at each return's place."""
    past: Sweep
    sight: Sight
    share = 1.0 / max(len(earlier), 1)
    for row in range(now.rows):
        for k in range(Column.SEEN_LAST, Column.CLEAR + 1):
            table[row, k] = 0
        table[row, Column.ILL_MATCHED], table[row, Column.TURNING] = 1 - now.fit, squash(fabs(now.turned), 0.08)
        now.streak[now.beam[row]] = 0
    for age in range(len(earlier)):
        past = earlier[age]
        sight = Sight(now, past)
        side = cython.cast(cython.int, min(3 + 0.07 / past.step, past.n))
        for row in range(now.rows):
            i = now.beam[row]
            if not sight.look(now.px[i], now.py[i]):
                continue
            unit = 0.015 + 0.4 * now.r[i] * now.step
            seen = closeness(sight.gap, unit)
            if age < 2:
                table[row, Column.SEEN_LAST + age] = seen
                streak = closeness(sight.gap, 1.5 * unit) * (0.25 + 0.75 * past.streak[sight.nearest])
                now.streak[i] = max(now.streak[i], streak * (1 - 0.15 * age))
            table[row, Column.SEEN_TWICE] = max(table[row, Column.SEEN_TWICE], min(table[row, Column.SEEN_BEST], seen))
            table[row, Column.SEEN_BEST] = max(table[row, Column.SEEN_BEST], seen)
            roughly = closeness(sight.gap, 0.08)
            table[row, Column.SEEN_ROUGHLY] += share * roughly
            table[row, Column.ON_SURFACE] = max(table[row, Column.ON_SURFACE], closeness(sight.off, 0.015))
            table[row, Column.SEEN_SOLID] = max(
                table[row, Column.SEEN_SOLID], roughly * min(past.count[sight.nearest] - 1, 6) / 6.0
            )
            table[row, Column.STREAK] = now.streak[i]
            table[row, Column.THROUGH_LAST] += age == 0 and sight.through
            table[row, Column.THROUGH] += share * sight.through
            table[row, Column.EMPTY] += share * sight.empty
            table[row, Column.FLICKERED] += share * squash(_flicker_near(past, sight.beam, side), 0.15)
            table[row, Column.CLEAR] += share * (sight.through + sight.empty * closeness(past.patchy, 0.06))


@cython.locals(row=cython.int, age=cython.int, i=cython.int)
def describe_riders(now: Sweep, earlier: list, table: cython.float[:, ::1]) -> None:
    """Whether the last two scans had each return at the same place in the laser's own frame, as a towed thing is."""
    sight: Sight
    for row in range(now.rows):
        table[row, Column.RIDES_ALONG] = 0
    for age in range(min(len(earlier), 2)):
        sight = Sight(now, earlier[age])
        sight.move(0, 0, 0)
        for row in range(now.rows):
            i = now.beam[row]
            if sight.aim(now.px[i], now.py[i]):
                table[row, Column.RIDES_ALONG] += (0.6 - 0.2 * age) * closeness(sight.search(0.01, 1), 0.02)


@cython.locals(end=cython.int, row=cython.int, i=cython.int, k=cython.int, side=cython.int, count=cython.int)
@cython.locals(head=cython.int, j=cython.int, lone=double, anywhere=double, seen=double, through=double, rough=double)
@cython.locals(bulge=double, ends=double, beside=double, cloud=double, inner=double)
def describe_segments(now: Sweep, table: cython.float[:, ::1]) -> None:
    """The segment that each return is part of, and the flicker around it: returns that are both lone and new."""
    end = 0
    for i in range(now.n):
        row = now.row[i]
        if row >= 0:
            lone = 1.0 if now.count[i] == 1 else 0.6 if now.count[i] == 2 else 0.0
            now.streak[i] = table[row, Column.STREAK]
            now.flicker[i] = lone * (1 - now.streak[i]) * (1 - table[row, Column.SEEN_SOLID])
        now.flicker_sum[i + 1] = now.flicker_sum[i] + now.flicker[i]
    anywhere = squash(now.flicker_sum[now.n] / now.n, 0.03)
    side = cython.cast(cython.int, min(6 + 0.2 / now.step, now.n))
    seen = through = rough = bulge = 0.0
    for row in range(now.rows):
        i = now.beam[row]
        count, head = now.count[i], now.head[i]
        if row == end:
            seen = through = rough = inner = 0.0
            while end < now.rows and now.head[now.beam[end]] == head:
                seen, through = seen + table[end, Column.SEEN_BEST], through + table[end, Column.THROUGH]
                if 0 < wrap(now.beam[end] - head, now.n) < count - 1:
                    rough, inner = rough + table[end, Column.BEND], inner + 1
                end += 1
            seen, through = seen / (end - row), through / (end - row)
            rough = rough / inner if inner else 0.5
            ends = 0.5 * (now.r[head] + now.r[wrap(head + count - 1, now.n)])
            bulge = squash(max(ends - now.r[wrap(head + count // 2, now.n)], 0.0), 0.015) if count > 2 else 0.0
        beside = cloud = 0.0
        for k in range(-min(PAD, now.n - 1), min(PAD, now.n - 1) + 1):
            j = wrap(i + k, now.n)
            if now.flicker[j] > 0 and now.head[j] != head and now.padded[i + k + PAD] < NOTHING:
                beside += now.flicker[j]
                cloud += now.flicker[j] * (length(now.px[j] - now.px[i], now.py[j] - now.py[i]) < 0.5)
        table[row, Column.PAIRED] = count > 1
        table[row, Column.BEAMS] = squash(count - 1.0, 3.0)
        table[row, Column.WIDE] = squash(now.width[i], 0.08)
        table[row, Column.ROUGH] = rough
        table[row, Column.ROUND] = bulge
        table[row, Column.SEGMENT_SEEN] = seen
        table[row, Column.SEGMENT_THROUGH] = through
        table[row, Column.FLICKER_BESIDE] = squash(beside, 2.0)
        table[row, Column.FLICKER_AROUND] = squash(_flicker_near(now, i, side), 0.1)
        table[row, Column.FLICKER_ANYWHERE] = anywhere
        table[row, Column.CLOUD] = squash(cloud, 1.5)


@cython.locals(n=cython.int, row=cython.int, k=cython.int)
def append_patterns(
    table: cython.float[:, ::1], sums: cython.float[:, ::1], offsets: cython.float[::1], out: cython.float[:, ::1]
) -> None:
    """Write each row of `table`, then its `sums` plus `offsets`, cut off at 0."""
    n = cython.cast(cython.int, table.shape[1])
    for row in range(table.shape[0]):
        for k in range(n):
            out[row, k] = table[row, k]
        for k in range(offsets.shape[0]):
            out[row, n + k] = 0.5 * (sums[row, k] + offsets[k] + abs(sums[row, k] + offsets[k]))


@cython.cfunc
@cython.exceptval(check=False)
def _was_there(sight: Sight, now: Sweep, beam: cython.int) -> cython.bint:
    if not sight.aim(now.px[beam], now.py[beam]):
        return False
    return sight.target.count[sight.beam] >= 3 and fabs(sight.target.r[sight.beam] - sight.reach) < 0.025


@cython.cfunc
@cython.exceptval(check=False)
def _has_settled(sight: Sight, now: Sweep, beam: cython.int) -> cython.bint:
    if not sight.aim(now.px[beam], now.py[beam]) or sight.search(SETTLED_GAP, 2) > SETTLED_GAP:
        return False
    return sight.target.streak[sight.nearest] > SETTLED_STREAK


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
@cython.locals(low=cython.int, high=cython.int, total=double)
def _flicker_near(sweep: Sweep, beam: cython.int, side: cython.int) -> double:
    """Mean flicker within `side` beams of `beam`."""
    low, high = beam - min(side, sweep.n // 2), beam + min(side, sweep.n // 2) + 1
    total = sweep.flicker_sum[min(high, sweep.n)] - sweep.flicker_sum[max(low, 0)]
    if sweep.closed and low < 0:
        total += sweep.flicker_sum[sweep.n] - sweep.flicker_sum[low + sweep.n]
    if sweep.closed and high > sweep.n:
        total += sweep.flicker_sum[high - sweep.n]
    return max(total, 0.0) / (high - low)
