from libc.math cimport NAN, fabs, log
