from libc.math cimport NAN, exp, fabs, log
