from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("efficient_apriori")
pytest.importorskip("pyagrum")

from robo_ml.algorithms.offline.apriori import apriori
from robo_ml.algorithms.offline.bayesnet import BayesianNetwork
from robo_ml.algorithms.offline.id3 import id3

YES_NO = ["yes", "no"]
WEATHER = {  # Quinlan's fourteen Saturday mornings
    "outlook": "sunny sunny overcast rain rain rain overcast sunny sunny rain sunny overcast overcast rain",
    "temperature": "hot hot hot mild cool cool cool mild cool mild mild mild hot mild",
    "humidity": "high high high high normal normal normal high normal normal normal high normal high",
    "windy": "no yes no no no yes yes no no no yes yes no yes",
}
PLAY = list("NNPPPNPNPPPPPN")


def test_id3_matches_the_weather_example():
    tree = id3({name: text.split() for name, text in WEATHER.items()}, PLAY)
    assert tree.gain == pytest.approx(0.247, abs=1e-3)
    leaves = {path: dict(node.counts) for path, node in tree.walk() if not node.branches}
    assert leaves == {
        (("outlook", "overcast"),): {"P": 4},
        (("outlook", "rain"), ("windy", "no")): {"P": 3},
        (("outlook", "rain"), ("windy", "yes")): {"N": 2},
        (("outlook", "sunny"), ("humidity", "high")): {"N": 3},
        (("outlook", "sunny"), ("humidity", "normal")): {"P": 2},
    }
    assert tree.predict({"outlook": "sunny", "humidity": "high"}) == "N"
    assert tree.predict({"outlook": "fog"}) == "P"


def test_id3_leaves_out_splits_that_luck_explains():
    rng = np.random.default_rng(0)
    columns = dict(zip("abc", rng.integers(3, size=(3, 900)), strict=True))
    tree = id3(columns, rng.random(900) < 0.1 + 0.3 * columns["b"], chance=0.001)
    assert [node.split for _, node in tree.walk()] == ["b", None, None, None]


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=1, max_size=30))
def test_a_whole_tree_fits_any_function_of_its_columns(rows):
    tree = id3(dict(zip("abc", np.transpose(rows), strict=True)), [sum(row) % 2 for row in rows])
    assert all(tree.predict(dict(zip("abc", row, strict=True))) == sum(row) % 2 for row in rows)


def test_apriori_matches_a_worked_example():
    rules = apriori(["125", "24", "23", "124", "13", "23", "13", "1235", "123"], support=0.22, confidence=0.7)
    lifts = {("".join(rule.given), "".join(rule.then)): rule.lift for rule in rules}
    by_hand = {("5", "12"): 9 / 4, ("5", "1"): 9 / 6, ("25", "1"): 9 / 6}
    assert lifts == pytest.approx(by_hand | dict.fromkeys([("4", "2"), ("5", "2"), ("15", "2")], 9 / 7))
    assert {(rule.support, rule.confidence) for rule in rules} == {(2 / 9, 1.0)}


def test_the_joint_table_of_two_variables():
    net = BayesianNetwork({"M": YES_NO, "H": YES_NO}, [("M", "H")])
    counts = [18, 12, 194, 776]
    columns = {"M": np.repeat(["yes", "yes", "no", "no"], counts), "H": np.repeat(YES_NO * 2, counts)}
    net.fit(columns, prior=1e-9)
    assert net.tables["M"][0] == pytest.approx(0.03)
    assert net.tables["H"][:, 0] == pytest.approx([0.6, 0.2])
    assert net.query(["M", "H"]).ravel() == pytest.approx([0.018, 0.012, 0.194, 0.776])


def test_the_prior_gives_unseen_conditions_the_usual_rate_and_unknown_values_are_skipped():
    net = BayesianNetwork({"floor": ["tile", "ice"], "bump": YES_NO}, [("floor", "bump")])
    net.fit({"floor": ["tile"] * 8 + ["tile", ""], "bump": ["yes"] + ["no"] * 7 + ["", ""]}, prior=2)
    assert net.tables["bump"][:, 0] == pytest.approx([(1 + 2 * 0.2) / 10, 0.2])


@given(st.lists(st.sampled_from(list(combinations("abcd", 2)))), st.permutations("abcd"), st.integers(0, 99))
def test_queries_equal_sums_over_the_whole_joint_table(edges, order, seed):
    rng, sizes = np.random.default_rng(seed), {"a": 2, "b": 3, "c": 1 + seed % 2, "d": 4}
    net = BayesianNetwork({name: range(size) for name, size in sizes.items()}, edges)
    net.fit({name: rng.integers(size, size=30) for name, size in sizes.items()})
    families = ",".join("".join([*net.parents[name], name]) for name in sizes)
    joint = np.einsum(f"{families}->{''.join(order[:3])}", *net.tables.values())[..., 0]
    np.testing.assert_allclose(net.query(order[:2], {order[2]: 0}), joint / joint.sum())


def test_a_cycle_is_refused():
    with pytest.raises(ValueError, match="cycle"):
        BayesianNetwork({"a": YES_NO, "b": YES_NO}, [("a", "b"), ("b", "a")])


def test_impossible_evidence_is_refused():
    net = BayesianNetwork({"a": YES_NO, "b": YES_NO}, [("a", "b")])
    net.tables["b"] = np.array([[1.0, 0.0], [1.0, 0.0]])
    with pytest.raises(ValueError, match="probability 0"):
        net.query(["a"], {"b": "no"})
