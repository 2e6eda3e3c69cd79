import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from support.tally import Tally

from robo_ml.errors import InputError
from robo_ml.messages.inputs import contact_input, scan_input
from robo_ml.messages.outputs import header
from robo_ml.messages.wiring import Wiring
from robo_ml.perception.settings import ContactSettings, ScanSettings
from robo_ml.replay.bags.locate import find_bags
from robo_ml.replay.bags.types import encode, standard_types
from robo_ml.replay.playback import Playback

SCAN = "sensor_msgs/msg/LaserScan"
COUNT = 120
ALL = list(range(1, COUNT + 1))
MCAP, SQLITE = rosbag2.StoragePlugin.MCAP, rosbag2.StoragePlugin.SQLITE3
SCANS = Wiring("scans", "scans", ScanSettings, Tally, lambda s: [scan_input(s)], lambda _: [], list)


def scan(number):
    return encode(SCAN, {"header": header(number, "laser"), "ranges": np.random.default_rng(number).random(900, "f")})


def ros2(path, storage=MCAP, numbers=ALL, compression=None, topics=("/scan",)):
    writer = rosbag2.Writer(path, version=9, storage_plugin=storage)
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        for topic in topics:
            connection = writer.add_connection(topic, SCAN, typestore=standard_types())
            for number in numbers:
                writer.write(connection, number * 10**9, scan(number))
    return path


def ros1(path, numbers=ALL, compression=None):
    store, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path.with_suffix(".bag"))
    if compression:
        writer.set_compression(writer.CompressionFormat[compression])
    with writer:
        connection = writer.add_connection("scan", SCAN, typestore=store)
        for number in numbers:
            writer.write(connection, number * 10**9, standard_types().cdr_to_ros1(scan(number), SCAN))
    return writer.path


def storage_file(bag):
    return bag if bag.is_file() else next(file for file in bag.iterdir() if file.suffix != ".yaml")


def play(path, **options):
    playback = Playback([path], [SCANS], **options)
    return [sample.stamp for _, sample in playback], playback


def without_metadata(bag):
    (bag / "metadata.yaml").unlink()
    return bag


def with_broken_metadata(bag):
    (bag / "metadata.yaml").write_text("rosbag2_bagfile_information: [")
    return bag


def without_definitions(bag):
    with closing(sqlite3.connect(storage_file(bag))) as database, database:
        database.execute("drop table message_definitions")
    return bag


def split(path, write):
    path.mkdir()
    for part in range(12):
        file = storage_file(write(path.with_name(f"piece{part}"), numbers=ALL[10 * part : 10 * part + 10]))
        file.rename(path / f"run_{part}{file.suffix}")
    return path


FORMS = {
    "mcap": ros2,
    "sqlite3": lambda path: ros2(path, SQLITE),
    "ros1": ros1,
    "ros1 bz2": lambda path: ros1(path, compression="BZ2"),
    "bare mcap": lambda path: storage_file(ros2(path)),
    "bare db3": lambda path: storage_file(ros2(path, SQLITE)),
    "upper-case suffix": lambda path: storage_file(ros2(path)).rename(path.with_suffix(".MCAP")),
    "metadata path": lambda path: ros2(path) / "metadata.yaml",
    "no metadata": lambda path: without_metadata(ros2(path)),
    "broken metadata": lambda path: with_broken_metadata(ros2(path)),
    "no definitions": lambda path: without_definitions(ros2(path, SQLITE)),
    "odd folder name": lambda path: ros2(path, SQLITE).rename(path.with_name("run #1? [100%] é")),
    "zstd by file": lambda path: ros2(path, SQLITE, compression="FILE"),
    "zstd by message": lambda path: without_metadata(ros2(path, SQLITE, compression="MESSAGE")),
    "zstd by chunk": lambda path: ros2(path, compression="STORAGE"),
    "twelve mcap parts": lambda path: split(path, ros2),
    "twelve ros1 parts": lambda path: split(path, ros1),
    "only scan topic": lambda path: ros2(path, topics=["/robot/lidar"]),
    "default among several": lambda path: ros2(path, topics=["/rear", "/scan"]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_plays_whole_and_is_left_untouched(tmp_path, form):
    path = FORMS[form](tmp_path / "bag")
    before = {file: file.stat().st_mtime_ns for file in [tmp_path, *tmp_path.rglob("*")]}
    stamps, playback = play(path)
    assert (stamps, playback.damage, len(playback.locations)) == (ALL, [], 1)
    assert {file: file.stat().st_mtime_ns for file in [tmp_path, *tmp_path.rglob("*")]} == before


@pytest.fixture(scope="module", params=["mcap", "sqlite3", "ros1", "zstd by chunk", "zstd by file"])
def whole_file(request, tmp_path_factory):
    return storage_file(FORMS[request.param](tmp_path_factory.mktemp("whole") / "bag"))


@given(share=st.floats(0.5, 0.97))
def test_a_cut_off_file_gives_what_is_intact_and_says_so(whole_file, share):
    content, cut = whole_file.read_bytes(), whole_file.parent.with_name(f"cut {whole_file.name}")
    cut.write_bytes(content[: int(share * len(content))])
    stamps, playback = play(cut)
    assert stamps == ALL[: len(stamps)]
    block = 0.32 if b"\x28\xb5\x2f\xfd" in content[:9000] else 0.1  # zstd gives whole blocks of 128 KiB
    assert len(stamps) >= (share - block) * COUNT
    assert "cut off" in playback.damage[0]


def test_messages_left_in_the_write_ahead_log_are_played(tmp_path):
    with closing(sqlite3.connect(storage_file(ros2(tmp_path / "live", SQLITE, ALL[:-1])))) as database:
        database.execute("pragma journal_mode = wal")
        with database:
            database.execute("insert into messages values (null, 1, ?, ?)", (COUNT * 10**9, bytes(scan(COUNT))))
        shutil.copytree(tmp_path / "live", tmp_path / "killed")
    assert play(tmp_path / "killed")[0] == ALL


def test_an_unreadable_part_costs_only_itself(tmp_path):
    (split(tmp_path / "bag", ros2) / "run_3.mcap").write_bytes(b"")
    stamps, playback = play(tmp_path / "bag")
    assert (stamps, "run_3.mcap" in playback.damage[0]) == (ALL[:30] + ALL[40:], True)


def test_a_part_that_metadata_lists_is_missed(tmp_path):
    about = ros2(tmp_path / "bag") / "metadata.yaml"
    about.write_text(about.read_text().replace("  - bag.mcap", "  - bag.mcap\n  - bag_1.mcap"))
    assert play(about)[1].damage == ["bag_1.mcap is missing"]


def test_a_damaged_message_is_skipped_and_counted(tmp_path):
    with closing(sqlite3.connect(storage_file(ros2(tmp_path / "bag", SQLITE)))) as database, database:
        database.execute("update messages set data = x'0001' where id = 1")
    stamps, playback = play(tmp_path / "bag")
    assert (stamps, playback.damage) == (ALL[1:], ["1 messages on /scan are damaged"])


@pytest.mark.parametrize("defined", [True, False])
def test_a_custom_type_is_read_if_the_bag_defines_it(tmp_path, defined):
    store, kind = get_typestore(Stores.EMPTY), "robot/msg/Bump"
    store.register(get_types_from_msg("int8 left", kind))
    with rosbag2.Writer(tmp_path / "bag", version=9) as writer:
        writer.write(writer.add_connection("/scan", SCAN, typestore=standard_types()), 10**9, scan(1))
        bump = store.serialize_cdr(store.types[kind](1), kind)
        writer.write(writer.add_connection("/bump", kind, typestore=store), 2 * 10**9, bump)
    if not defined:
        without_definitions(tmp_path / "bag")
    bumper = contact_input(ContactSettings(contact_topic="bump", contact_field="left"))
    wiring = Wiring("bumps", "bumps", ScanSettings, Tally, lambda s: [scan_input(s), bumper], lambda _: [], list)
    playback = Playback([tmp_path / "bag"], [wiring])
    assert len(list(playback)) == 1 + defined
    assert defined or "does not define its type robot/msg/Bump" in playback.missing["contact"]


def test_several_scan_topics_are_listed_until_one_is_chosen(tmp_path):
    bag = ros2(tmp_path / "bag", topics=["/front", "/rear"])
    for overrides in ({}, {"scan_topic": "/side"}):
        with pytest.raises(InputError, match=r"--scan-topic \(/front, /rear\)"):
            play(bag, overrides=overrides)
    assert play(bag, overrides={"scan_topic": "rear"})[1].found["scan"] == "/rear"


@pytest.mark.parametrize("name", ["x.mcap", "x.db3", "x.bag", "x.db3.zstd", "x.txt"])
@pytest.mark.parametrize("content", [b"", b"not a bag at all" * 99, zstandard.compress(b"nor this")])
def test_a_file_that_is_no_bag_is_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        play(tmp_path / name)


def test_folders_and_globs_give_each_bag_once(tmp_path):
    (tmp_path / "day").mkdir()
    ros2(tmp_path / "day/a", numbers=[1]), ros1(tmp_path / "run_1", [1]), ros1(tmp_path / "run_2", [1])
    assert sorted(bag.name for bag in find_bags([tmp_path, tmp_path / "*.bag"])) == ["a", "run_1", "run_2"]


@pytest.mark.parametrize("checksums", [False, True])
def test_scans_among_large_messages_all_play(tmp_path, checksums):
    with (tmp_path / "bag.mcap").open("wb") as file:
        writer = McapWriter(file, compression=CompressionType.NONE, enable_crcs=checksums)
        writer.start()
        scans, images = (
            writer.register_channel(topic, "cdr", writer.register_schema(kind, "ros2msg", b""))
            for topic, kind in (("/scan", SCAN), ("/image", "sensor_msgs/msg/Image"))
        )
        for number in ALL:
            writer.add_message(images, number * 10**9, bytes(100_000), 0)
            writer.add_message(scans, number * 10**9, scan(number), 0)
        writer.finish()
    assert [round(result.stamp) for _, result in Playback([tmp_path / "bag.mcap"], [SCANS])] == ALL
