"""Our compiled CDR against rosbags'."""

from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robo_ml.messages.cdr import layout
from robo_ml.messages.cdr_loops import BOOL, COUNTED, MESSAGE, SINGLE, TEXT, chunk_messages
from robo_ml.messages.fields import numbers_at
from robo_ml.nodes import convert
from robo_ml.replay.bags.part import Channel
from robo_ml.replay.bags.types import decoder, define, encode, standard_types

STORE = standard_types()
KINDS = sorted(STORE.types)


def shape_of(kind):
    return layout(partial(define, STORE), kind)


def random_fields(shape, rng):
    def one(code, inner):
        if code in (MESSAGE, TEXT, BOOL):
            return random_fields(inner, rng) if inner else "é" * rng.integers(4) if code == TEXT else rng.random() < 0.5
        return rng.normal() if code in "fd" else np.frombuffer(rng.bytes(8), code)[0].item()

    return {
        name: one(code, inner)
        if count == SINGLE
        else [one(code, inner) for _ in range(rng.integers(3) if count == COUNTED else count)]
        for name, code, count, inner, _ in shape[1]
    }


def test_every_standard_type_is_written_and_read_as_rosbags_does():
    rng = np.random.default_rng(0)
    for kind in KINDS * 3:
        raw = encode(kind, random_fields(shape_of(kind), rng))
        assert bytes(STORE.serialize_cdr(STORE.deserialize_cdr(raw, kind), kind)) == raw, kind
        assert encode(kind, decoder(Channel("", kind, "cdr"))(raw)) == raw, kind


def test_the_nodes_write_and_read_installed_types_as_rclpy_does():
    serialization, rng = pytest.importorskip("rclpy.serialization"), np.random.default_rng(0)
    packages = "std_msgs", "geometry_msgs", "sensor_msgs", "nav_msgs", "diagnostic_msgs", "shape_msgs"
    for kind in (kind for kind in KINDS if kind.startswith(packages) and not kind.endswith("Empty")):
        try:
            installed = convert.message_class(kind)
        except ImportError:
            continue
        raw = convert.encode(kind, random_fields(layout(convert.define, kind), rng))
        theirs = serialization.deserialize_message(raw, installed)
        assert convert.encode(kind, convert.decoder(kind)(serialization.serialize_message(theirs))) == raw, kind


def test_the_nodes_read_big_endian_bytes():
    pytest.importorskip("rclpy")
    kind = "std_msgs/msg/Float32"
    assert convert.decoder(kind)(b"\0\0\0\0\x3f\xc0\0\0").data == 1.5


@pytest.mark.parametrize("little_endian", [True, False])
@pytest.mark.parametrize(
    "kind", ["sensor_msgs/msg/JointState", "sensor_msgs/msg/NavSatFix", "nav_msgs/msg/OccupancyGrid"]
)
def test_values_are_those_that_rosbags_reads(kind, little_endian):
    theirs = STORE.deserialize_cdr(encode(kind, random_fields(shape_of(kind), np.random.default_rng(1))), kind)
    ours = decoder(Channel("", kind, "cdr"))(bytes(STORE.serialize_cdr(theirs, kind, little_endian=little_endian)))
    np.testing.assert_array_equal(numbers_at(ours, ""), numbers_at(theirs, ""))


@settings(max_examples=300)
@given(st.sampled_from(KINDS), st.integers(0, 99), st.binary(max_size=12), st.booleans())
def test_damaged_bytes_give_a_message_of_their_own_size_or_an_error(kind, seed, junk, cut):
    rng = np.random.default_rng(seed)
    raw = encode(kind, random_fields(shape_of(kind), rng))
    at = rng.integers(4, len(raw))
    raw = raw[:at] + junk + (b"" if cut else raw[at + len(junk) :])
    with suppress(ValueError):
        assert len(numbers_at(decoder(Channel("", kind, "cdr"))(raw), "")) <= len(raw)
    with suppress(ValueError):
        assert sum(len(record[2]) for record in chunk_messages(b"\5" + raw[4:], {0: "topic"})) < len(raw)
