"""Offline `train` and `explore`."""
