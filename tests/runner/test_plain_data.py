"""What crosses between a judge and a contestant's code, and what is refused."""

import json
import pickle
import socket
import sys
import threading
from collections import Counter, namedtuple
from importlib import import_module
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

sys.path.append(str(files("olympiad.runner")))  # In a pod these import each other by bare names.
judge_link, plain_data = import_module("judge_link"), import_module("plain_data")
sys.path.pop()


def read(pieces, room=2**26):
    near, far = socket.socketpair()

    def write():
        with near:
            judge_link.Link(near).write(pieces)

    with far:
        threading.Thread(target=write, daemon=True).start()
        return judge_link.Link(far).receive(room)


def crossed(value):
    return read(judge_link.pack([value]))[0]


def forged(text, rest=b""):
    return read([(len(text) + 2).to_bytes(4, "big") + f"[{text}]".encode() + rest])[0]


ATOMS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
KEYS = st.sampled_from(["$", "v", '"[', "\\", "\ud800"]) | st.integers() | st.tuples(st.text())
VALUES = st.recursive(
    ATOMS | st.complex_numbers() | st.sets(st.integers(), max_size=1),
    lambda it: st.lists(it) | st.tuples(it, it) | st.dictionaries(KEYS, it),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(VALUES)
def test_plain_data_arrives_with_its_types(value):
    assert repr(crossed(value)) == repr(value)


KINDS = st.sampled_from(["?", "u1", "<i4", ">i8", "f2", "f4", "f8", "c8", "U3", "S2"])


@settings(derandomize=True, deadline=None, max_examples=100)
@given(arrays.arrays(KINDS, arrays.array_shapes(min_dims=0, min_side=0)))
def test_an_array_arrives_whole_and_writable_however_it_lies_in_memory(array):
    for each in (array, array.T, np.stack([array] * 300).T):
        before, got, after = crossed([b"a", each, b"b"])
        assert (before, got.dtype, got.shape, after) == (b"a", each.dtype, each.shape, b"b")
        assert got.tobytes() == each.tobytes()
        assert got.flags.writeable


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ([np.float32(0.5), np.int64(3), np.True_, np.str_("a")], [0.5, 3, True, "a"]),
        ({np.int64(1): np.float64(2), 2: np.longdouble(1)}, {1: 2.0, 2: 1.0}),
        (np.array(["a", None], dtype=object), ["a", None]),
        (namedtuple("Pair", "a b")(1, 2), (1, 2)),
        (Counter("aab"), {"a": 2, "b": 1}),
        ([range(2), iter([1]), {"a": 1}.values()], [[0, 1], [1], [1]]),
        (["[" * 10**5, "x" * 10**6], ["[" * 10**5, "x" * 10**6]),
    ],
    ids=lambda value: "",
)
def test_what_is_nearly_plain_becomes_plain(value, expected):
    assert repr(crossed(value)) == repr(expected)


def test_objects_and_loops_cannot_be_sent():
    (loop := []).append(loop)
    for value in (object(), [len], np.array([object()]), loop):
        with pytest.raises(plain_data.NotPlain):
            judge_link.pack([value])


def array(dtype, *shape):
    return json.dumps({"$": "array", "v": [dtype, shape, None]})


@pytest.mark.parametrize(
    "text",
    [
        "[" * 10**6,
        '["\\\\",' + '{"a":' * 1000,
        "[" + "[]," * 2_000_001 + "[]]",
        array("<f8", 2**40),
        array("<f8", 2**40, 0),
        json.dumps([{"$": "bytes", "v": 2**27}]),
    ],
    ids=lambda text: text[:30],
)
def test_what_would_exhaust_the_judge_is_refused_before_it_is_built(text):
    with pytest.raises(plain_data.TooLarge):
        forged(text)


def test_a_long_text_is_refused_before_it_is_read():
    with pytest.raises(plain_data.TooLarge):
        read([(2**31).to_bytes(4, "big")])


@pytest.mark.parametrize(
    "text",
    [
        array("|O8", 1),
        array("|V8", 1),
        array("<f8", -1),
        array("<f8", 0.5),
        json.dumps({"$": "bytes", "v": [1]}),
        f'{{"$": "tuple", "v": {array("|u1", 8)}}}',
        json.dumps({"$": "reference", "v": [None, "open"]}),
        pickle.dumps([1], protocol=0).decode(),
    ],
)
def test_no_message_makes_an_object(text):
    with pytest.raises(ValueError, match=r"malformed|unknown|Expecting|negative"):
        forged(text, b"\x01" * 8)


def test_a_forged_truth_counts_only_once():
    assert forged(array("|b1", 2), b"\xff\x00").view("u1").tolist() == [1, 0]
