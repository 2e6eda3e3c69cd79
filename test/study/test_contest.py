"""That the evaluation is honest, and how the winner is picked."""

from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("sklearn")
pytest.importorskip("rosbags")

from robo_ml.algorithms.offline.catalogue import CLASSIFIERS
from robo_ml.perception.terrain.features import HOP, LENGTH, Sensor
from robo_ml.study.train.choice import best_within, choose, entrants
from robo_ml.study.train.contest import Entry, validate
from robo_ml.study.train.examples import MOST_FOLLOWED, gather
from robo_ml.study.train.intervals import Interval
from robo_ml.study.train.report import sections
from robo_ml.study.train.truth import Truth, labelled
from robo_ml.study.windows import ABOUT, Recording, WindowTable


def table_of(values, streams=("imu",)):
    about = np.zeros(len(values), ABOUT)
    about["stamp"], about["moving"] = HOP * np.arange(len(values)), True
    names = [f"{streams[column % len(streams)]}.{column}" for column in range(values.shape[1])]
    bag, sources = Recording("drive", Path("drive"), 0, HOP * len(values)), dict.fromkeys(streams, Sensor(6, 100))
    return WindowTable([bag], about, names, values.astype(np.float32), {}, sources, [])


def alternating(table, seconds=10):
    starts = range(0, int(table.bags[0].end), seconds)
    return labelled(table, [Interval(0, start, start + seconds, "ab"[n % 2]) for n, start in enumerate(starts)])


def noise(rows, columns=6):
    return np.random.default_rng(0).normal(size=(rows, columns))


def test_a_window_that_straddles_a_change_is_not_learned_from():
    table = table_of(noise(41))
    truth, stamps = alternating(table), table.about["stamp"]
    assert stamps[truth.whole & (truth.values == 0)][[0, -1]].tolist() == [LENGTH, 10]
    assert stamps[truth.whole & (truth.values == 1)][[0, -1]].tolist() == [10 + LENGTH, 20]


def test_features_that_only_tell_the_time_score_as_chance():
    """Shuffled folds would score about 1 here, by finding each window's neighbour."""
    table = table_of(noise(2000, 20).cumsum(axis=0))
    entry = Entry("knn", CLASSIFIERS["knn"], {"n_neighbors": 1})
    validate(entry, gather(table, alternating(table), (), 4))
    assert entry.score < 0.65


def test_no_held_out_window_overlaps_one_that_is_fitted_on():
    table = table_of(noise(900))
    examples = gather(table, alternating(table, 70), (), 4)
    for part in [*examples.folds, examples.test]:
        fitted, held = examples.times[examples.training(part)], examples.times[examples.scored(part, examples.test)]
        assert np.abs(fitted[:, None] - held).min() >= LENGTH


def test_a_long_drive_is_sampled_in_every_part_and_label():
    table = table_of(noise(72_000, 2))
    examples = gather(table, labelled(table, [Interval(0, 0, 35_970, "a"), Interval(0, 35_970, 36_000, "b")]), (), 4)
    scored = [examples.scored(part) for part in range(5)]
    assert all(set(examples.truth[rows]) == {0, 1} for rows in scored)
    assert MOST_FOLLOWED / 2 < sum(map(len, scored)) < 1.1 * MOST_FOLLOWED


def test_a_stream_that_is_often_silent_and_parked_windows_are_left_out():
    table = table_of(noise(400), ("imu", "wrench"))
    table.values[100:, 1::2] = np.nan
    table.about["moving"][:40] = False
    examples = gather(table, alternating(table), (), 4)
    assert list(examples.sources) == ["imu"]
    assert "wrench is not an input" in examples.notes[0]
    assert examples.times.min() == 40 * HOP


def test_coefficients_are_in_the_features_own_units():
    table = table_of(noise(400, 3) * [1, 100, 0.1] + 5)
    truth = Truth(7 + table.values.astype(float) @ [2, -0.03, 0], np.ones(400, bool))
    examples = gather(table, truth, (), 4)
    outcome = choose(entrants("least-squares", [], True, []), examples, 0.002, "slip")
    found = sections(outcome, examples)["coefficients"].figures
    assert [*found["slopes"].values(), found["intercept"]] == pytest.approx([2, -0.03, 0, 7], abs=1e-6)


@pytest.mark.parametrize(
    ("leads", "cost", "winner"),
    [
        ([0.03, -0.02, 0.01, 0.0], 0.001, "svm"),
        ([0.01, 0.011, 0.009, 0.01], 0.001, "forest"),
        ([0.2, -0.05, 0.0, 0.0], 0.001, "forest"),
        ([0.1, 0.1, 0.1, 0.1], 0.003, "svm"),
    ],
)
def test_a_lead_counts_if_it_is_steady_or_large_and_the_model_is_quick(leads, cost, winner):
    forest = Entry("forest", CLASSIFIERS["forest"], fold_scores=0.8 + np.array(leads), cost=cost)
    svm = Entry("svm", CLASSIFIERS["svm"], fold_scores=np.full(4, 0.8), cost=0.001)
    assert best_within(0.002, [forest, svm]).name == winner
