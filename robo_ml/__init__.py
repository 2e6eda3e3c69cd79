"""A robot learns obstacles, terrain and doors from its laser and its sense of touch."""
