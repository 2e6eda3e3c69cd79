# cython: initializedcheck=False
"""What one scan saw at the place of another scan's return."""

import cython
from cython import double

if False:  # for linters; the .pxd supplies these
    from math import cos, fabs, sin, sqrt

    from robo_ml.perception.obstacles.declared import NOTHING, PAD, length, wrap
    from robo_ml.perception.obstacles.sweep_loops import Sweep

SEARCH_RADIUS = cython.declare(double, 0.06)  # metres to each side
FOOT_SPEED = cython.declare(double, 2.0)  # metres a second
THROUGH_MARGIN = cython.declare(double, 0.1)  # metres by which beams must pass a spot to have seen through it


class Sight:
    """Looks at points of `source` in `target`. Each method leaves its answers in attributes."""

    @cython.locals(middle=double, c=double, s=double, dx=double, dy=double)
    def __init__(self, source: Sweep, target: Sweep) -> None:
        self.target = target
        middle = target.start + target.step * (target.n - 1) / 2.0
        self.middle_c, self.middle_s, self.per_step = cos(middle), sin(middle), 1 / target.step
        c, s, dx, dy = cos(target.yaw), sin(target.yaw), source.x - target.x, source.y - target.y
        self.move(c * dx + s * dy, c * dy - s * dx, source.yaw - target.yaw)

    def move(self, x: cython.double, y: cython.double, yaw: cython.double) -> cython.bint:
        """Take this as the pose of the source in the target."""
        self.tx, self.ty, self.c, self.s = x, y, cos(yaw), sin(yaw)
        return True

    @cython.locals(n=cython.int, place=double)
    def aim(self, x: cython.double, y: cython.double) -> cython.bint:
        """Find the point in the target (`x`, `y`), its range (`reach`) and the nearest `beam`. True if in view."""
        n = self.target.n
        self.x, self.y = self.c * x - self.s * y + self.tx, self.s * x + self.c * y + self.ty
        x, y = self.x, self.y
        place = _angle(x * self.middle_c + y * self.middle_s, y * self.middle_c - x * self.middle_s) * self.per_step
        if self.target.drift_x or self.target.drift_y:
            x, y = x - self.target.drift_x * place, y - self.target.drift_y * place
            place = _angle(x * self.middle_c + y * self.middle_s, y * self.middle_c - x * self.middle_s) * self.per_step
        place += 0.5 * (n - 1)
        self.place = (place if place < n - 1 else n - 1) if place > 0 else 0  # written so that NaN gives 0
        self.beam, self.reach = cython.cast(cython.int, self.place + 0.5), length(x, y)
        return -1 <= place <= n

    @cython.locals(low=cython.int, left=double, right=double)
    def look(self, x: cython.double, y: cython.double) -> cython.bint:
        """Aim, then find what the beams there did.

        `gap` is the distance to the `nearest` return, and `off` that along the beam to the surface. `through` says that
        the beams on both sides went well past the point, and `empty` that neither came back.
        """
        self.gap = self.off = 1.0 * NOTHING
        self.through = self.empty = False
        self.nearest = 0
        if not self.aim(x, y):
            return False
        low = cython.cast(cython.int, self.place)
        left, right = self.target.r[low], self.target.padded[low + PAD + 1]
        self.empty = min(left, right) == NOTHING
        self.through = not self.empty and min(left, right) > self.reach + THROUGH_MARGIN
        self.off = min(fabs(left - self.reach), fabs(right - self.reach))
        if fabs(left - right) < 12 * self.reach * self.target.step:
            self.off = min(self.off, fabs(left + (right - left) * (self.place - low) - self.reach))
        self.search(SEARCH_RADIUS, 4)
        return True

    @cython.locals(n=cython.int, beams=cython.int, stride=cython.int, nearest=cython.int, k=cython.int, j=cython.int)
    @cython.locals(span=double, dx=double, dy=double, square=double)
    def search(self, radius: cython.double, most: cython.int) -> cython.double:
        """The `gap` to the `nearest` return, trying at most `most` beams on each side, spread over `radius`."""
        n = self.target.n
        span = 1.1 * radius * self.per_step / self.reach + 1.5 if self.reach > 1.5 * radius else n
        beams = cython.cast(cython.int, span if span < n // 2 else n // 2)
        stride = 1
        if beams > most:
            stride, beams = beams // most, most
        best: cython.double = NOTHING
        nearest = self.beam
        for k in range(-beams, beams + 1):
            j = wrap(self.beam + k * stride, n)
            dx, dy = self.target.px[j] - self.x, self.target.py[j] - self.y
            square = dx * dx + dy * dy
            nearest = j if square < best else nearest
            best = min(best, square)
        self.gap, self.nearest = sqrt(best), nearest
        return self.gap

    @cython.locals(reach=double)
    def mover_near(self, x: cython.double, y: cython.double, seconds: cython.double) -> cython.double:
        """The strength of the target's strongest mover that a foot could link to the point in that time."""
        reach = 0.1 + FOOT_SPEED * min(max(fabs(seconds), 0.05), 0.4)
        x, y = self.c * x - self.s * y + self.tx, self.s * x + self.c * y + self.ty
        return self.target.strongest_mover(x, y, reach, -1.0)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
@cython.locals(ax=double, ay=double, t=double, u=double, angle=double)
def _angle(x: cython.double, y: cython.double) -> cython.double:
    """atan2(y, x) to 1e-5, several times faster than libm's (Abramowitz and Stegun, 4.4.47)."""
    ax, ay = fabs(x), fabs(y)
    t = min(ax, ay) / (max(ax, ay) + 1e-12)
    u = t * t
    angle = t * (0.9998660 + u * (-0.3302995 + u * (0.1801410 + u * (-0.0851330 + u * 0.0208351))))
    angle = 1.5707963267948966 - angle if ay > ax else angle
    angle = 3.141592653589793 - angle if x < 0 else angle
    return -angle if y < 0 else angle
