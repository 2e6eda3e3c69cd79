"""The inner loops of K-means and of the self-organizing map. Callers check that shapes agree."""

import cython

LARGEST = cython.declare(cython.double, 1e100)  # a row beyond this is skipped: its squares would overflow


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _squared(a: cython.p_double, b: cython.p_double, width: cython.Py_ssize_t) -> cython.double:
    """Squared distance, as four sums that the processor can work on at once."""
    i: cython.Py_ssize_t = 0
    first: cython.double = 0.0
    second: cython.double = 0.0
    third: cython.double = 0.0
    fourth: cython.double = 0.0
    while i + 4 <= width:
        first += (a[i] - b[i]) * (a[i] - b[i])
        second += (a[i + 1] - b[i + 1]) * (a[i + 1] - b[i + 1])
        third += (a[i + 2] - b[i + 2]) * (a[i + 2] - b[i + 2])
        fourth += (a[i + 3] - b[i + 3]) * (a[i + 3] - b[i + 3])
        i += 4
    while i < width:
        first += (a[i] - b[i]) * (a[i] - b[i])
        i += 1
    return first + second + third + fourth


@cython.cclass
class Prototypes:
    """Holds on to the learner's arrays, since taking hold of an array costs more than searching a small one."""

    points: cython.double[:, ::1]
    counts: cython.double[::1]
    used = cython.declare(cython.Py_ssize_t, visibility="public")
    """How many of the first points are searched."""
    squared = cython.declare(cython.double, visibility="readonly")
    """The squared distance that the last search found."""

    def __init__(self, points: cython.double[:, ::1], counts: cython.double[::1], used: cython.Py_ssize_t) -> None:
        self.points, self.counts, self.used = points, counts, used

    @cython.cfunc
    @cython.exceptval(check=False)
    def _search(self, x: cython.p_double) -> cython.Py_ssize_t:
        width: cython.Py_ssize_t = self.points.shape[1]
        best: cython.Py_ssize_t = -1
        least: cython.double = LARGEST * LARGEST * LARGEST
        squared: cython.double
        i: cython.Py_ssize_t
        self.squared = least
        for i in range(width):
            if not -LARGEST < x[i] < LARGEST:
                return -2
        for i in range(self.used):
            squared = _squared(cython.address(self.points[i, 0]), x, width)
            if squared < least:
                best, least = i, squared
        self.squared = least
        return best

    @cython.cfunc
    @cython.exceptval(check=False)
    def _pull(self, point: cython.Py_ssize_t, x: cython.p_double, share: cython.double) -> cython.void:
        row: cython.p_double = cython.address(self.points[point, 0])
        i: cython.Py_ssize_t
        for i in range(self.points.shape[1]):
            row[i] += share * (x[i] - row[i])

    @cython.cfunc
    @cython.exceptval(-1)
    def _check(self, width: cython.Py_ssize_t) -> cython.int:
        if width != self.points.shape[1]:
            raise ValueError(f"a row has {width} numbers, not {self.points.shape[1]}")
        return 0

    def nearest(self, x: cython.double[::1]) -> cython.Py_ssize_t:
        """The nearest point, or -1 if there is none or `x` is not finite."""
        self._check(x.shape[0])
        return max(self._search(cython.address(x[0])), -1)

    def assign(self, rows: cython.double[:, ::1], found: cython.Py_ssize_t[::1], squared: cython.double[::1]) -> None:
        """Write each row's nearest point, and its squared distance."""
        i: cython.Py_ssize_t
        self._check(rows.shape[1])
        for i in range(rows.shape[0]):
            found[i] = max(self._search(cython.address(rows[i, 0])), -1)
            squared[i] = self.squared

    def kmeans_step(self, x: cython.double[::1], radius: cython.double, memory: cython.double) -> cython.Py_ssize_t:
        self._check(x.shape[0])
        best: cython.Py_ssize_t = self._search(cython.address(x[0]))
        if best == -2:
            return -1
        if self.used < self.points.shape[0] and self.squared > radius * radius:
            best = self.used
            self.used += 1
            self.points[best, :] = 0.0
            self.counts[best] = 0.0
        self.counts[best] = min(self.counts[best] + 1, memory)
        self._pull(best, cython.address(x[0]), 1 / self.counts[best])
        return best

    def som_step(
        self, x: cython.double[::1], columns: cython.Py_ssize_t, rate: cython.double, falloff: cython.double
    ) -> cython.Py_ssize_t:
        """A unit at a grid distance of d from the winner moves by `rate * falloff ** (d * d)`."""
        self._check(x.shape[0])
        best: cython.Py_ssize_t = self._search(cython.address(x[0]))
        if best < 0:
            return -1
        self.counts[best] += 1
        row: cython.Py_ssize_t
        column: cython.Py_ssize_t
        down: cython.double
        share: cython.double
        for row in range(self.used // columns):
            down = rate * _fallen(falloff, row - best // columns)
            if down > 1e-6:
                for column in range(columns):
                    share = down * _fallen(falloff, column - best % columns)
                    if share > 1e-6:
                        self._pull(row * columns + column, cython.address(x[0]), share)
        return best


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _fallen(falloff: cython.double, steps: cython.Py_ssize_t) -> cython.double:
    """`falloff` to the power of `steps` squared."""
    power: cython.Py_ssize_t = steps * steps
    result: cython.double = 1.0
    while power and falloff > 1e-30:
        if power & 1:
            result *= falloff
        falloff *= falloff
        power >>= 1
    return 0.0 if power else result
