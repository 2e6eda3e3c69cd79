from libc.math cimport INFINITY, atan2, cos, fabs, floor, sin

from robo_ml.perception.obstacles.sweep_loops cimport NOTHING, Sweep, length
