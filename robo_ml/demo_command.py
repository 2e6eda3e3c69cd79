"""`robo-ml demo`."""
