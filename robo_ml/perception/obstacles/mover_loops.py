# cython: initializedcheck=False
"""Moving legs. One scan cannot tell a leg from a puff of dust, but a leg has a partner and was near by just before."""

import cython
from cython import double

if False:  # for linters; the .pxd supplies these
    from robo_ml.perception.obstacles.declared import MAX_MOVERS, Column
    from robo_ml.perception.obstacles.sight_loops import Sight
    from robo_ml.perception.obstacles.sweep_loops import Sweep

LEG_WIDTH = cython.declare(double, 0.1)  # metres
STANCE = cython.declare(double, 0.55)  # metres between a walker's legs
WEAKEST = cython.declare(double, 0.05)


@cython.locals(row=cython.int, age=cython.int, j=cython.int, i=cython.int, strength=double)
def describe_movers(now: Sweep, earlier: list, table: cython.float[:, ::1]) -> None:
    """List this sweep's movers, and give each return the strength of the movers near it, now and just before."""
    past: Sweep
    sight: Sight
    strength = 0.0
    for row in range(now.rows):
        table[row, Column.FOLLOWS] = table[row, Column.FOLLOWED] = 0
    for age in range(min(len(earlier), 2)):
        past = earlier[age]
        sight = Sight(now, past)
        for row in range(now.rows if past.mover_count else 0):
            if not _continues(now, row):
                j = now.middle(now.beam[row])
                strength = sight.mover_near(now.px[j], now.py[j], now.stamp - past.stamp)
            table[row, Column.FOLLOWS + age] = strength
    _list_movers(now, table)
    for row in range(now.rows):
        i = now.beam[row]
        if not _continues(now, row):
            j = now.middle(i)
            strength = now.strongest_mover(now.px[j], now.py[j], STANCE, 1e-4)
        table[row, Column.PARTNER] = strength
        now.company[i] = max(table[row, Column.FOLLOWS], table[row, Column.FOLLOWED], table[row, Column.PARTNER])


@cython.cfunc
@cython.locals(row=cython.int, j=cython.int, slot=cython.int, k=cython.int, size=double, clean=double, look=double)
@cython.locals(follows=double, strength=double)
def _list_movers(now: Sweep, table: cython.float[:, ::1]) -> cython.int:
    """A mover is a segment that has not stood there long. A strong one is smooth, in clean air, and follows one."""
    now.mover_count = 0
    for row in range(now.rows):
        if _continues(now, row):
            continue
        j = now.middle(now.beam[row])
        size = min((now.count[j] - 1) / 4.0 + 0.3 * min(now.width[j] / LEG_WIDTH, 1.0), 1.0)
        clean = (
            1 - table[row, Column.FLICKER_BESIDE]
            if now.count[j] > 2
            else (1 - table[row, Column.FLICKER_BESIDE]) * (1 - 0.5 * table[row, Column.FLICKER_ANYWHERE])
        )
        look = size * clean * (1 - table[row, Column.ROUGH] * table[row, Column.ROUGH])
        follows = max(table[row, Column.FOLLOWS], 0.8 * table[row, Column.FOLLOWED])
        strength = max(look * (0.5 + 0.5 * follows), min(2 * look, 0.9) * follows)
        strength *= 1 - now.streak[j] * now.streak[j]
        if strength < WEAKEST:
            continue
        slot = now.mover_count
        if slot < MAX_MOVERS:
            now.mover_count += 1
        else:
            slot = 0
            for k in range(MAX_MOVERS):
                slot = k if now.movers[k, 2] < now.movers[slot, 2] else slot
            if now.movers[slot, 2] > strength:
                continue
        now.movers[slot, 0], now.movers[slot, 1], now.movers[slot, 2] = now.px[j], now.py[j], strength
    return now.mover_count


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _continues(now: Sweep, row: cython.int) -> cython.bint:
    return row > 0 and now.head[now.beam[row]] == now.head[now.beam[row - 1]]
