from libc.math cimport fabs

from robo_ml.perception.obstacles cimport columns as Column
from robo_ml.perception.obstacles.sight_loops cimport Sight
from robo_ml.perception.obstacles.sweep_loops cimport NOTHING, PAD, Sweep, closeness, length, squash, wrap
