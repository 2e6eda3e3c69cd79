# cython: initializedcheck=False
"""One scan, as points and smooth segments. Sweeps are reused, so that a scan allocates next to nothing."""

import cython
import numpy as np
from cython import double

if False:  # for linters; the .pxd supplies these
    from math import cos, fabs, sin

    from robo_ml.perception.obstacles.declared import MAX_MOVERS, NOTHING, PAD, length, wrap

TURN = cython.declare(double, 6.283185307179586)
FARTHEST = cython.declare(double, 1000.0)  # metres: a longer range is no return
JOIN_GAP = cython.declare(double, 0.04)  # metres by which neighbours on a surface may differ, plus...
JOIN_SLOPE = cython.declare(double, 2.0)  # ...this many times the space between the beams
STAKE_WIDTH = cython.declare(double, 0.045)  # metres of segment that double the stake
HIDING = cython.declare(double, 0.1)  # metres by which a neighbouring beam is shorter
WIDEST_STAKE = cython.declare(double, 0.15)  # metres: a leg, and anything wider


class Sweep:
    """Beams run anticlockwise in the laser's frame as it was halfway through the scan.

    Beam `i` leaves from `drift * (i - n / 2)` at the angle `start + step * i`, which allows for the robot's motion.
    `x`, `y` and `yaw` place the sweep among the sweeps before it.
    """

    def __init__(self, capacity: cython.int) -> None:
        self.capacity = capacity
        self.r, self.px, self.py = np.zeros((3, capacity), np.float32)  # range and position
        self.padded = np.zeros(capacity + 2 * PAD, np.float32)  # ranges, with neighbours for the end beams
        self.head, self.count = np.zeros((2, capacity), np.intc)  # the first beam and the size of each beam's segment
        self.width = np.zeros(capacity, np.float32)  # of the segment, in metres
        self.floor, self.shine = np.zeros((2, capacity), np.float32)  # from the IMU and from the intensities
        self.streak, self.flicker, self.company = np.zeros((3, capacity), np.float32)  # kept for later scans
        self.flicker_sum = np.zeros(capacity + 1, np.float32)
        self.movers = np.zeros((MAX_MOVERS, 3))  # x, y and strength of segments that look like moving legs
        self.row = np.zeros(capacity, np.intc)  # of features, for each doubtful return; -1 for other beams
        self.beam, self.span = np.zeros((2, capacity), np.intc)  # the beam that a row describes, and how many share it
        self.settled_thin = 0  # returns of segments of one or two beams that are beyond doubt
        self.rows = self.doubtful = self.mover_count = self.first = self.hits = 0
        self.stamp = self.x = self.y = self.yaw = self.fit = self.turned = self.noise = self.patchy = 0.0
        self.caution = 1.0  # above 1 where the motion since the last sweep is uncertain
        self.table = self.scores = np.empty(0, np.float32)

    @cython.locals(i=cython.int)
    def load(self, ranges: cython.float[::1], nearest: cython.double, farthest: cython.double) -> None:
        """Take the ranges. Those not strictly between the limits are no return."""
        if not 3 <= ranges.shape[0] <= self.capacity:
            raise ValueError(f"a sweep holds 3 to {self.capacity} beams, not {ranges.shape[0]}")
        self.n = cython.cast(cython.int, ranges.shape[0])
        self.rows = self.mover_count = 0
        nearest, farthest = max(nearest, 1e-3), min(farthest, FARTHEST)
        for i in range(self.n):
            self.r[i] = ranges[i] if nearest < ranges[i] < farthest else NOTHING
            self.floor[i] = self.shine[i] = 0

    @cython.locals(n=cython.int, i=cython.int, c=double, s=double, turn_c=double, turn_s=double)
    def place(
        self, start: cython.double, step: cython.double, spin: cython.double, vx: cython.double, vy: cython.double
    ) -> None:
        """Turn ranges into points. From one beam to the next, the laser turned by `spin` and moved by `vx`, `vy`."""
        n = self.n
        spin = min(max(spin, -step / 2), step / 2)
        self.closed = n > PAD and step * (n + 1.5) > TURN
        self.start, self.step, self.drift_x, self.drift_y = start - spin * n / 2.0, step + spin, vx, vy
        c, s, turn_c, turn_s = cos(self.start), sin(self.start), cos(self.step), sin(self.step)
        self.hits = 0
        for i in range(n):
            self.px[i] = self.r[i] * c + vx * (i - 0.5 * n)
            self.py[i] = self.r[i] * s + vy * (i - 0.5 * n)
            self.padded[i + PAD] = self.r[i]
            self.hits += self.r[i] < NOTHING
            c, s = c * turn_c - s * turn_s, s * turn_c + c * turn_s
        for i in range(PAD):
            self.padded[i] = self.r[n - PAD + i] if self.closed else NOTHING
            self.padded[n + PAD + i] = self.r[i] if self.closed else NOTHING

    @cython.locals(count=cython.int, n=cython.int, k=cython.int, i=cython.int, bends=double, triples=double)
    @cython.locals(holes=double)
    def segment(self) -> None:
        """Split the returns into runs that lie on one smooth surface. `first` is a beam at which no run is cut."""
        count = 0
        n = self.n
        self.first = 0
        while self.first < n - 1 and self.joined(wrap(self.first - 1, n)):
            self.first += 1
        bends, triples, holes = 0.0, 1.0, 0.0
        for k in range(n):
            i = wrap(self.first + k, n)
            count += 1
            if k == n - 1 or not self.joined(i):
                self.close_segment(wrap(i - count + 1, n), count)
                holes += count > 1 and self.padded[i + PAD + 1] == NOTHING
                count = 0
            elif count > 1:
                bends += min(fabs(self.padded[i + PAD - 1] + self.padded[i + PAD + 1] - 2 * self.r[i]), 0.05)
                triples += 1
        self.noise, self.patchy = bends / triples, holes / triples

    @cython.locals(here=double, after=double, gap=double, spacing=double, slack=double, before_off=double)
    @cython.locals(after_off=double)
    def joined(self, i: cython.int) -> cython.bint:
        """Whether beam `i` and the next are on one surface: close together, or evenly stepped along a slanted wall."""
        here, after = self.r[i], self.padded[i + PAD + 1]
        if here == NOTHING or after == NOTHING:
            return False
        gap, spacing = after - here, min(here, after) * self.step
        if fabs(gap) < JOIN_GAP + JOIN_SLOPE * spacing:
            return True
        slack = 0.02 + 0.25 * fabs(gap)
        before_off, after_off = (
            fabs(here - self.padded[i + PAD - 1] - gap),
            fabs(self.padded[i + PAD + 2] - after - gap),
        )
        return fabs(gap) < 20 * spacing and max(before_off, after_off) < slack

    @cython.locals(middle=cython.int, tail=cython.int, k=cython.int, i=cython.int, width=double)
    def close_segment(self, head: cython.int, count: cython.int) -> cython.int:
        width = 0.0
        if self.r[head] < NOTHING:
            middle, tail = wrap(head + count // 2, self.n), wrap(head + count - 1, self.n)
            width = length(self.px[middle] - self.px[head], self.py[middle] - self.py[head])
            width += length(self.px[middle] - self.px[tail], self.py[middle] - self.py[tail])
            width += self.r[middle] * self.step
        for k in range(count):
            i = wrap(head + k, self.n)
            self.head[i], self.count[i], self.width[i] = head, count if width else 0, width
        return count

    @cython.locals(hidden=cython.bint, r=double, width=double)
    def stake(self, beam: cython.int, probability: cython.double) -> cython.double:
        """What removing a return puts at risk: the wider its segment, the surer the classifier has to be."""
        r = self.r[beam]
        hidden = min(self.padded[beam + PAD - 1], self.padded[beam + PAD + 1]) < r - HIDING  # so it may be wider
        width = min(self.width[beam] + hidden * r * self.step, WIDEST_STAKE) / STAKE_WIDTH
        return self.caution * probability * (1 + width * width)

    def middle(self, beam: cython.int) -> cython.int:
        """The middle beam of this beam's segment."""
        return wrap(self.head[beam] + self.count[beam] // 2, self.n)

    @cython.locals(k=cython.int, best=double, fade=double, dx=double, dy=double, square=double, near=double)
    def strongest_mover(
        self, x: cython.double, y: cython.double, reach: cython.double, itself: cython.double
    ) -> cython.double:
        """Strength fades to nothing at twice `reach`. A mover within `itself`, a square distance, is left out."""
        best, fade = 0.0, 1 / (4 * reach * reach)
        for k in range(self.mover_count):
            dx, dy = self.movers[k, 0] - x, self.movers[k, 1] - y
            square = dx * dx + dy * dy
            near = (1 - square * fade + fabs(1 - square * fade)) * (square > itself)  # twice it, without a branch
            best = max(best, self.movers[k, 2] * near * near)
        return best / 4
