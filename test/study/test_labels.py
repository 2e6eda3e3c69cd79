"""Label files as people save them: the clean file's intervals, or a message that names the cause."""

import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("rosbags")

from robo_ml.errors import InputError
from robo_ml.study.train.intervals import LabelFile, from_topic
from robo_ml.study.windows import Recording

START = 1_700_000_000.0  # 2023-11-14T22:13:20Z
CLEAN = [(0, 0.0, 12.5, "gravel"), (0, 12.5, 80.0, "wet tile")]


def bag(start=START, name="drive"):
    return Recording(name, Path("/bags") / name, start, start + 100)


@pytest.fixture
def read(tmp_path):
    def intervals(text, bags=None, meaning=None):
        bags, path = bags or [bag()], tmp_path / "labels.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        found = LabelFile(path, meaning).place(bags)
        return [(i.bag, i.start - bags[i.bag].start, i.end - bags[i.bag].start, i.label) for i in found]

    return intervals


@pytest.fixture
def in_tokyo():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\n1700000000.0,1700000012.5,gravel\n1700000012.5,1700000080,wet tile\n",
        "start,end,label\n0,12.5,gravel\n12.5,80,wet tile",
        "\ufeffStart;End;Label\r\n0;12,5;gravel\r\n12,5;80;wet tile\r\n;;\r\n",
        "sep=;\nSTART;END;LABEL\n1.700.000.000;1.700.000.012,5;gravel\n1.700.000.012,5;1.700.000.080;wet tile\n",
        'start,end,label\n"1,700,000,000","1,700,000,012.50",gravel\n1700000012.5,1.70000008e9,wet tile\n',
        'start,end,label\r0,"12,500",gravel\r"12,500",80,wet tile\r',
        "Drive of Tuesday,,\n\n,,\nstart,end,label\n\n0,12.5,gravel\n# later\nstart,end,label\n12.5,80,wet tile\n",
        "Surface\tnote\tEnd time (s)\tStart_s\nwet\u00a0tile \tslippy\t80 s\t12.5\n gravel\t\t12.5\t0\n",
        'start, end, label, note\n0:00, 0:12.5, "gravel", "a, b\nc"\n00:00:12.5, 1:20, wet tile\n',
        "start,end,label\n0,5,gravel\n5,10,Gravel.\n8,12.5,gravel\n12.5,80,wet tile\n12.5,80,wet tile\n",
        "start,end,label\n2023-11-14T22:13:20Z,2023-11-14T22:13:32.5Z,gravel\n"
        "2023-11-14 23:13:32.500 +01:00,2023-11-14 22:14:40 UTC,wet tile\n",
        "start;end;label\n2023-11-14 22:13:20;2023-11-14 22:13:32,5;gravel\n"
        "2023-11-14 22:13:32,5;2023-11-14 22:14:40;wet tile\n",
        "start,end,label\n2023-11-15 07:13:20,2023-11-15 07:13:32.5,gravel\n"
        "2023-11-15 07:13:32.5,2023-11-15 07:14:40,wet tile\n",
    ],
)
def test_a_file_gives_the_clean_result(read, in_tokyo, text):
    assert read(text) == CLEAN


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no intervals"),
        ("0,12,5,gravel", "line 2 has more cells than the header"),
        ("0,10,a\n10,20,", "line 3 has no label"),
        ("0,soon,a", "line 2: 'soon' is not a time"),
        ("#VALUE!,10,a", "line 2 holds the spreadsheet error #VALUE!"),
        ("0,nan,a", "'nan' is not a time"),
        ("14/11/2023 22:13,14/11/2023 22:14,a", "is not a time: .* ISO date"),
        ("2023-13-14T22:13:20,2023-13-14T22:13:30,a", "is not a time"),
        ("0,2023-11-14T22:13:30,a", "mixes dates with seconds"),
        ('0.5,"12,5",a\n13.5,14.5,b', "another decimal mark"),
        ("20,10,a", "line 2: the end .* is not after the start"),
        ("1.7E+09,1.7E+09,a", "a spreadsheet rounded them"),
        ("0,20,a\n10,30,b", "line 3: 'b' overlaps 'a' .*line 2.* by 10.0 s"),
        ("500,600,a", "run from 500 to 600, and miss the bags' time span, 1700000000.0 to 1700000100.0"),
        ("0,20,a\n500,600,b", "line 3: every interval of 'b' misses"),
        ('0,10,"a\n10,20,b', "line 2: a quote is not closed"),
        ("0,10," + "a" * 300, "at most 200 characters"),
    ],
)
def test_bad_rows_are_refused_with_their_cause(read, rows, cause):
    with pytest.raises(InputError, match=cause):
        read("start,end,label\n" + rows)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("0,10,a\n", "needs the header line"),
        ("start,duration,label\n0,10,a\n", "no column headed 'end'"),
        ("start,end,label,label\n0,10,a,b\n", "several columns could be 'label'"),
        ("start (min),end (min),label\n0,1,a\n", "not in seconds"),
        ("start,end,label\n0,10,pavé\n".encode("cp1252"), "not UTF-8"),
        (b"\n" * 20_000_001, "limit of 20 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_refused_with_their_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_times_that_fit_a_simulated_clock_in_two_ways_are_not_guessed(read):
    text, simulated = "start,end,label\n30,60,a\n", [bag(20.0)]
    with pytest.raises(InputError, match=r"--label-times clock.*--label-times elapsed"):
        read(text, simulated)
    assert read(text, simulated, "clock") == [(0, 10, 40, "a")]
    assert read(text, simulated, "elapsed") == [(0, 30, 60, "a")]
    assert read("start,end,label\n0,60,a\n", simulated) == [(0, 0, 60, "a")]


def test_clock_times_find_their_bags(read):
    text = f"start,end,label\n{START + 90},{START + 110},a\n"
    assert read(text, [bag(), bag(START + 100, "next")]) == [(0, 90, 110, "a"), (1, -10, 10, "a")]


@pytest.mark.parametrize("starts", [(START, START + 500), (0.0, 0.0)])
def test_times_that_fit_several_bags_need_a_bag_column(read, starts):
    bags = [bag(starts[0], "first"), bag(starts[1], "second")]
    with pytest.raises(InputError, match="add a column 'bag'"):
        read("start,end,label\n0,30,a\n", bags)
    assert read("bag,start,end,label\nsecond,0,30,a\nbags/first/,5,9,b\n", bags) == [(0, 5, 9, "b"), (1, 0, 30, "a")]
    with pytest.raises(InputError, match="names the bag 'third'"):
        read("bag,start,end,label\nthird,0,30,a\n", bags)


def test_rows_that_miss_the_bag_are_noted(tmp_path):
    (tmp_path / "labels.csv").write_text("start,end,label\n0,10,a\n500,510,a\n")
    file = LabelFile(tmp_path / "labels.csv")
    assert len(file.place([bag()])) == 1
    assert "line 3" in file.notes[0]


def test_a_topics_label_holds_until_the_next():
    said = {0: [(5.0, "ice"), (6.0, "ice"), (20.0, ""), (30.0, " mud ")]}
    assert [interval[1:4] for interval in from_topic(said, [bag(0.0)])] == [(5, 20, "ice"), (30, 100, "mud")]


@given(st.lists(st.sampled_from([*'019,,;.:"\n\0 e-a', "2023-11-14T22:13", "9999-12-31 23:59", "1e99"]), max_size=20))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "generated.csv"
    path.write_text("start,end,label\n0,1,a\n" + "".join(pieces))
    try:
        assert all(interval.start < interval.end for interval in LabelFile(path).place([bag()]))
    except InputError as error:
        assert "generated.csv" in str(error)
