"""Learning methods: arrays in, arrays out. Nothing here knows of robots.

The online learners share four verbs: `predict`, `learn`, `state` and `restore`. Batch methods are in `offline`.

>>> from robo_ml.algorithms import OnlineKMeans
>>> today, tomorrow = (OnlineKMeans(width=1, most=8, radius=3.0) for _ in range(2))
>>> [today.learn([x]) for x in (0.0, 10.0, 1.0)]
[0, 1, 0]
>>> tomorrow.restore(today.state())
>>> tomorrow.predict([9.0])
1
"""

from pathlib import Path

if not any(Path(__file__).parent.glob("*.so")):
    raise ImportError(f"robo_ml is not compiled in {Path(__file__).parents[1]}: start Python elsewhere, or use ./run")

from robo_ml.algorithms.bayes import BayesFilter
from robo_ml.algorithms.kmeans import OnlineKMeans
from robo_ml.algorithms.learner import Learner
from robo_ml.algorithms.logistic import OnlineLogistic
from robo_ml.algorithms.qlearning import QLearning
from robo_ml.algorithms.som import SelfOrganizingMap

__all__ = ["BayesFilter", "Learner", "OnlineKMeans", "OnlineLogistic", "QLearning", "SelfOrganizingMap"]
