"""Batch methods for `train` and `explore`. Unlike the rest of the algorithms, they may use any library."""
