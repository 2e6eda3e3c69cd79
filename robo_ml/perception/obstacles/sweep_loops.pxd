from libc.math cimport fabs, sqrt, cos, sin


cdef enum:
    PAD = 8  # beams of margin at each end of `Sweep.padded`
    NOTHING = 100000  # the range of a beam with no return, in metres
    MAX_MOVERS = 32


cdef class Sweep:
    cdef readonly int capacity, n, first, hits
    cdef readonly bint closed
    cdef readonly double start, step, drift_x, drift_y, noise, patchy
    cdef public double stamp, x, y, yaw, fit, turned, caution
    cdef public int rows, doubtful, settled_thin, mover_count
    cdef readonly float[::1] r, padded, px, py, width, streak, flicker, flicker_sum, company, floor, shine
    cdef readonly int[::1] head, count, row, beam, span
    cdef readonly double[:, ::1] movers
    cdef public object table, scores

    cdef bint joined(self, int i)
    cdef int close_segment(self, int head, int count)
    cdef double stake(self, int beam, double probability)
    cdef int middle(self, int beam)
    cdef double strongest_mover(self, double x, double y, double reach, double itself)


cdef inline int wrap(int i, int n):
    """An index at most one lap out of range, brought back."""
    return i + n if i < 0 else i - n if i >= n else i


cdef inline double length(double x, double y):
    return sqrt(x * x + y * y)


cdef inline double squash(double value, double half):
    """Map 0 to infinity onto 0 to 1, with a half at `half`."""
    return value / (value + half)


cdef inline double closeness(double distance, double half):
    """1 at no distance, a half at `half`, and soon 0."""
    return half * half / (half * half + distance * distance)
