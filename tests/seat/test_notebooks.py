"""Saving a notebook from what has changed in it, as the seat's server does."""

import asyncio
import hashlib
import json
import os
import threading
import time
from importlib import import_module
from importlib.resources import files
from itertools import count

import pytest

LARGE = "x" * 2**21


def printed(text):
    return {"outputs": [{"output_type": "stream", "name": "stdout", "text": [text]}]}


class Tab:
    """Its notebook has two cells, whose keys are "a" and "b"."""

    def __init__(self, notebooks, path, name):
        self.notebooks, self.path, self.name, self.serials = notebooks, path, name, count(1)
        self.base = {"hash": hashlib.sha256(path.read_bytes()).hexdigest(), "keys": ["a", "b"]}

    def request(self, sources, *, hurry=False, **bulk):
        cells = [
            {"id": key, "cell_type": "code", "source": source, "metadata": {}}
            for key, source in sources.items()
        ]
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        given = {"editor": self.name, "serial": next(self.serials), "base": self.base}
        return given | {"notebook": notebook, "keys": [*sources], "bulk": bulk, "hurry": hurry}

    def send(self, request):
        return asyncio.run(self.notebooks.save(self.path, request))

    def save(self, sources, **how):
        return self.send(self.request(sources, **how))


def held(path):
    """Each cell's source, and what it printed."""
    return [
        ("".join(cell["source"]), "".join(t for each in cell["outputs"] for t in each["text"]))
        for cell in json.loads(path.read_bytes())["cells"]
    ]


@pytest.fixture
def notebooks(monkeypatch):
    monkeypatch.syspath_prepend(str(files("olympiad.seat")))
    monkeypatch.setattr(module := import_module("seat_notebooks"), "_notebooks", {})
    return module


@pytest.fixture
def tab(notebooks, tmp_path):
    cells = [{"cell_type": "code", "source": [it], **printed(it.upper())} for it in "ab"]
    (path := tmp_path / "a.ipynb").write_text(json.dumps({"cells": cells}))
    return Tab(notebooks, path, "first")


def test_outputs_that_are_not_sent_follow_their_cells(tab):
    told = tab.save({"b": "b\nb", "new": "half \ud83d", "a": "a"}, new=printed("N"))
    assert held(tab.path) == [("b\nb", "B"), ("half \ud83d", "N"), ("a", "A")]
    assert told == {"hash": hashlib.sha256(tab.path.read_bytes()).hexdigest()}
    assert "id" not in json.loads(tab.path.read_bytes())["cells"][0]  # Format 4.4 has none.


def test_outputs_that_the_seat_lacks_are_asked_for_unless_there_is_no_time(tab):
    before = tab.path.read_bytes()
    assert tab.save({"a": "a", "new": "n"}) == {"lacking": ["new"]}
    assert tab.path.read_bytes() == before
    tab.save({"a": "a", "new": "n"}, hurry=True)
    assert held(tab.path) == [("a", "A"), ("n", "")]


def test_a_save_that_was_overtaken_brings_its_outputs_and_not_its_text(tab):
    slow = tab.request({"a": "early", "b": "b"}, a=printed("NEW"))
    tab.save({"a": "last", "b": "b"}, hurry=True)
    tab.send(slow)
    assert held(tab.path) == [("last", "NEW"), ("b", "B")]


@pytest.mark.parametrize(
    ("theirs", "cells"),
    [
        ('{"cells": [{"cell_type": "raw", "source": ["x", "y"]}]}', [("raw", "xy")]),
        ("", None),
        ('{"cells": [7]}', None),
    ],
)
def test_a_newer_file_is_left_alone_until_the_page_has_seen_it(tab, theirs, cells):
    tab.save({"a": "mine", "b": "b"})
    tab.path.write_text(theirs)
    newer = tab.save({"a": "more", "b": "b"})["newer"]
    assert (newer["cells"] and [(*each.values(),) for each in newer["cells"]]) == cells
    assert tab.path.read_text() == theirs
    tab.base = {"hash": newer["hash"], "keys": []}
    tab.save({"a": "more", "b": "b"})
    assert held(tab.path) == [("more", "A"), ("b", "B")]


def test_a_second_tab_does_not_write_over_the_first(tab, notebooks):
    second = Tab(notebooks, tab.path, "second")
    tab.save({"a": "first", "b": "b"})
    assert "newer" in second.save({"a": "second", "b": "b"}, hurry=True)
    assert held(tab.path)[0] == ("first", "A")


def test_a_file_that_was_touched_or_deleted_is_saved(tab):
    for change in (os.utime, os.unlink):
        tab.save({"a": "a", "b": "b"})
        change(tab.path)
        tab.save({"a": change.__name__, "b": "b"})
        assert held(tab.path) == [(change.__name__, "A"), ("b", "B")]


def test_a_file_that_is_written_during_the_save_is_left_alone(tab, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: tab.path.write_text("by a cell"))
    assert "newer" in tab.save({"a": "mine", "b": "b"})
    assert [each.read_text() for each in tab.path.parent.iterdir()] == ["by a cell"]


@pytest.mark.parametrize("is_in_time", [True, False])
def test_on_a_slow_share_the_text_is_written_first(tab, notebooks, monkeypatch, is_in_time):
    tab.save({"a": "a", "b": "b"}, a=printed(LARGE))
    share_is_free, earlier = threading.Event(), tab.path.parent / ".ipynb_checkpoints"
    monkeypatch.setattr(
        os, "fsync", lambda it: os.fstat(it).st_size > 2**20 and share_is_free.wait()
    )
    monkeypatch.setattr(notebooks.seat_files, "deadline", time.time() - 0.5)
    monkeypatch.setattr(notebooks, "_LARGE_SECONDS", 60)

    async def save_at_the_deadline():
        try:
            await notebooks.save(tab.path, tab.request({"a": "last", "b": "b"}, hurry=True))
            return held(tab.path)
        finally:
            notebooks.seat_files.deadline -= 0 if is_in_time else 60
            share_is_free.set()

    (source, note), small = lean = asyncio.run(save_at_the_deadline())
    assert (source, small) == ("last", ("b", "B"))
    assert ".ipynb_checkpoints/a-outputs.ipynb" in note
    assert held(tab.path) == ([("last", LARGE), small] if is_in_time else lean)
    kept = [held(each) for each in earlier.iterdir()]
    assert kept == ([] if is_in_time else [[("a", LARGE), small]])
    assert sorted(each.name for each in tab.path.parent.iterdir()) == [earlier.name, "a.ipynb"]


def test_only_outputs_that_the_contestant_trusts_stay_trusted(tab, notebooks):
    page = {"outputs": [{"output_type": "display_data", "data": {"text/html": "<script>"}}]}
    for is_trusted in (False, True):
        request = tab.request({"a": "a", "b": "b"}, a=page)
        request["notebook"]["cells"][0]["metadata"]["trusted"] = is_trusted
        tab.send(request)
        assert (notebooks.seat_files.stamp(tab.path.stat()) in notebooks.trusted) is is_trusted
        assert "trusted" not in tab.path.read_text()
