"""A robot learns obstacles, terrain and doors from its laser and its sense of touch."""

__version__ = "0.1.0"
