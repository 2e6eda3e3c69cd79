import numpy as np

from robo_ml.perception.atlas import Atlas, same_map, wall_cells


def walls(seed):
    rng = np.random.default_rng(seed)
    starts = rng.uniform(-20, 20, (30, 2))
    return np.vstack([np.linspace(start, start + np.roll([6, 0], i), 120) for i, start in enumerate(starts)])


class Places:
    def __init__(self, name="", saved=None):
        self.known = {}
        self.atlas = Atlas(name, lambda: dict(self.known), lambda places: setattr(self, "known", places or {}))
        if saved:
            self.atlas.restore(saved.atlas.state())

    def at(self, seed):
        self.atlas.see(wall_cells(walls(seed)))
        return self


def test_a_map_is_recognised_after_growth_and_small_shifts():
    whole = wall_cells(walls(0))
    assert same_map(wall_cells(walls(0)[:1000] + 0.05), whole)
    assert not same_map(wall_cells(walls(1)), whole)
    assert not same_map(wall_cells(walls(0) + 1.0), whole)


def test_places_return_only_with_their_own_map():
    first = Places().at(0)
    first.known["door"] = 1
    second = Places(saved=first)
    assert second.known == {}
    assert second.at(1).known == {}
    second.known["ramp"] = 2
    assert Places(saved=second).at(0).known == {"door": 1}
    assert Places(saved=second).at(0).at(1).known == {"ramp": 2}


def test_a_name_replaces_recognition():
    first = Places("cellar")
    first.known["door"] = 1
    assert Places("cellar", first).at(1).known == {"door": 1}
    assert Places("attic", first).known == {}
    assert Places("cellar", Places("attic", first)).known == {"door": 1}
