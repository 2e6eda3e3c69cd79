import csv
import io
import json

import numpy as np
from support.lidar_rig import SQUARE, Rig, drive

from robo_ml.perception.obstacles.features import FEATURES
from robo_ml.perception.samples import Contact, Scan
from robo_ml.replay.sections.obstacles import Recorder
from robo_ml.replay.sections.section import Picture, Table


def test_the_table_the_figures_and_the_pictures_tell_the_same_drive(tmp_path):
    rig = Rig(footprint=SQUARE)
    recorder, removed = Recorder(rig.pipeline, tmp_path), 0
    for moment in drive("classic", 120, seed=3, odometry_error=0.05):
        ((judged, _),) = rig.play([moment])
        recorder.add(judged)
        removed += np.isnan(judged.ranges).sum()
    recorder.add(*rig.feed(Contact(judged.stamp, True, np.pi)))
    section = recorder.finish()

    rows = list(csv.DictReader((tmp_path / "obstacles.csv").read_text().splitlines()))
    figures = json.loads(json.dumps(section.figures))
    assert (len(rows), figures["bumps"]) == (120, 1)
    assert sum(int(row["removed"]) for row in rows) == figures["removed"] == removed
    assert f"Removed {removed:,} of" in section.headline
    where, learning = (part() for part in section.parts if callable(part))
    assert "'odom'" in where.caption
    learning.figure.savefig(io.BytesIO(), dpi=20)
    (odds,) = (part for part in section.parts if isinstance(part, Table))
    says = {words: now for words, now, _ in odds.rows}
    assert says[FEATURES["follows"]].endswith("times higher")
    assert says[FEATURES["floor"]] == "the same"


def test_scans_that_were_all_passed_through_give_a_section_without_pictures(tmp_path):
    rig = Rig(observe_only=True)
    recorder = Recorder(rig.pipeline, tmp_path)
    recorder.add(rig.judge(Scan(1.0, "laser", 0.0, 0.1, 0.0, 0.0, np.ones(9, np.float32))))
    section = recorder.finish()
    assert section.headline.startswith("Would have removed 0") and "Passed 1 through" in section.headline
    assert not any(isinstance(part, Picture) for part in section.parts)
