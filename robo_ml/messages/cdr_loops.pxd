from libc.string cimport memcpy, memset
