from libc.math cimport cos, fabs, floor, sin, sqrt

from robo_ml.perception.obstacles.sweep_loops cimport NOTHING, PAD, Sweep, length, wrap


cdef class Sight:
    cdef Sweep target
    cdef double c, s, tx, ty, middle_c, middle_s, per_step
    cdef double x, y, reach, place, gap, off
    cdef int beam, nearest
    cdef bint through, empty

    cpdef bint move(self, double x, double y, double yaw)
    cdef bint aim(self, double x, double y)
    cdef bint look(self, double x, double y)
    cdef double search(self, double radius, int most)
    cdef double mover_near(self, double x, double y, double seconds)
