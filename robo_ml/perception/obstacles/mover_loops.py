# cython: infer_types=True, initializedcheck=False
"""Moving legs. One scan cannot tell a leg from a puff of dust, but a leg has a partner and was near by just before."""

import cython

from robo_ml.perception.obstacles.features import NAMES

if False:  # for linters; the .pxd supplies these
    from robo_ml.perception.obstacles.declared import MAX_MOVERS, wrap
    from robo_ml.perception.obstacles.sight_loops import Sight
    from robo_ml.perception.obstacles.sweep_loops import Sweep

FOOT_SPEED = cython.declare(cython.double, 2.0)  # metres a second
LEG_WIDTH = cython.declare(cython.double, 0.1)  # metres
STANCE = cython.declare(cython.double, 0.55)  # metres between a walker's legs
WEAKEST = cython.declare(cython.double, 0.05)
FOLLOWS = cython.declare(cython.int, NAMES.index("follows"))
ROUGH = cython.declare(cython.int, NAMES.index("rough"))
FLICKER = cython.declare(cython.int, NAMES.index("flicker_beside"))
ANYWHERE = cython.declare(cython.int, NAMES.index("flicker_anywhere"))


def describe_movers(now: Sweep, earlier: list, table: cython.float[:, ::1]) -> None:
    """List this sweep's movers, and give each return the strength of the movers near it, now and just before."""
    row: cython.int
    age: cython.int
    past: Sweep
    sight: Sight
    for row in range(now.rows):
        table[row, FOLLOWS] = table[row, FOLLOWS + 1] = 0
    for age in range(min(len(earlier), 2)):
        past = earlier[age]
        sight = Sight(now, past)
        for row in range(now.rows if past.mover_count else 0):
            table[row, FOLLOWS + age] = (
                table[row - 1, FOLLOWS + age]
                if _continues(now, row)
                else nearby(sight, now, now.beam[row], abs(now.stamp - past.stamp))
            )
    _list_movers(now, table)
    for row in range(now.rows):
        i = now.beam[row]
        j = _middle(now, i)
        table[row, FOLLOWS + 2] = (
            table[row - 1, FOLLOWS + 2] if _continues(now, row) else _strongest(now, now.px[j], now.py[j], STANCE, 1e-4)
        )
        now.company[i] = max(table[row, FOLLOWS], table[row, FOLLOWS + 1], table[row, FOLLOWS + 2])


def nearby(sight: Sight, source: Sweep, beam: cython.int, seconds: cython.double) -> cython.double:
    """The strength of the target's strongest mover that a foot could link to the segment of `beam` in `seconds`."""
    j = _middle(source, beam)
    sight.aim(source.px[j], source.py[j])
    return _strongest(sight.target, sight.x, sight.y, LEG_WIDTH + FOOT_SPEED * min(max(seconds, 0.05), 0.4), -1.0)


@cython.cfunc
def _list_movers(now: Sweep, table: cython.float[:, ::1]) -> cython.int:
    """A mover is a segment that has not stood there long. A strong one is smooth, in clean air, and follows one."""
    row: cython.int
    k: cython.int
    slot: cython.int
    now.mover_count = 0
    for row in range(now.rows):
        if _continues(now, row):
            continue
        j = _middle(now, now.beam[row])
        size = min((now.count[j] - 1) / 4.0 + 0.3 * min(now.width[j] / LEG_WIDTH, 1.0), 1.0)
        clean = (
            1 - table[row, FLICKER]
            if now.count[j] > 2
            else (1 - table[row, FLICKER]) * (1 - 0.5 * table[row, ANYWHERE])
        )
        look = size * clean * (1 - table[row, ROUGH] ** 2)
        follows = max(table[row, FOLLOWS], 0.8 * table[row, FOLLOWS + 1])
        strength = max(look * (0.5 + 0.5 * follows), min(2 * look, 0.9) * follows)
        strength *= 1 - now.streak[j] ** 2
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
@cython.exceptval(check=False)
def _strongest(
    sweep: Sweep, x: cython.double, y: cython.double, reach: cython.double, itself: cython.double
) -> cython.double:
    """Strength fades to nothing at twice `reach`. A mover within `itself` (a square distance) is left out."""
    k: cython.int
    best, fade = 0.0, 1 / (4 * reach * reach)
    for k in range(sweep.mover_count):
        dx, dy = sweep.movers[k, 0] - x, sweep.movers[k, 1] - y
        square = dx * dx + dy * dy
        if square * fade < 1 and square > itself:
            best = max(best, sweep.movers[k, 2] * (1 - square * fade) ** 2)
    return best


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _continues(now: Sweep, row: cython.int) -> cython.bint:
    return row > 0 and now.head[now.beam[row]] == now.head[now.beam[row - 1]]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _middle(sweep: Sweep, beam: cython.int) -> cython.int:
    return wrap(sweep.head[beam] + sweep.count[beam] // 2, sweep.n)
