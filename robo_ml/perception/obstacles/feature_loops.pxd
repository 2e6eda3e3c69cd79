from libc.math cimport cos, fabs, sin

from robo_ml.perception.obstacles.sight_loops cimport Sight
from robo_ml.perception.obstacles.sweep_loops cimport MAX_MOVERS, NOTHING, PAD, Sweep, closeness, length, squash, wrap
