from libc.math cimport atan2, cos, sin, sqrt
