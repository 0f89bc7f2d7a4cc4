"""Whatever happens, in whatever order: the frozen work is the home as of its deadline, or says how
it differs. The model is a dict of the home, copied at each deadline.
"""

import itertools
import shutil
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history import cutter, freeze, snapshots, store
from olympiad.marshal.history.cutter import deadlines_of
from olympiad.marshal.history.historian import Historian
from olympiad.marshal.storage import disk, share
from tests.marshal.homes import moment, spec, started, texts, write

SEAT, HOME = "seat-01", "home-1"
PATHS = st.sampled_from(["a", "b", "a/a", "a/b", "b/a", "a/b/a", "b/a/b", "c"])
CHANGES = st.lists(
    st.tuples(
        st.sampled_from(["save", "save_again", "rename", "rename", "delete"]),
        st.integers(0, 9),
        PATHS,
    ),
    max_size=3,
)
MOVED = ("moved late", "perhaps moved late")


class Killed(BaseException):
    pass


@dataclass
class Truth:
    files: dict
    ever_saved: set
    is_disturbed: bool = False
    """Whether the home changed between the deadline and its cut."""
    is_cut: bool = False


def above(path):
    return {"", *itertools.accumulate(path.split("/")[:-1], "{}/{}".format)}


def remove(path):
    with suppress(OSError):
        (shutil.rmtree if path.is_dir() else Path.unlink)(path)


class Contest(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=self.within))
        share.HOMES, share.OWN, share.SCRATCH = (self.folder / "homes", self.folder, self.folder)
        record.fetch = lambda: (self.state, {})
        self.home, self.store = share.HOMES / HOME, share.store_of(HOME)
        self.home.mkdir(parents=True)
        self.state = State(spec(), (started("0"),))
        self.saved, self.truths, self.numbers = set(), {}, itertools.count()
        self.change([("save", 0, path) for path in ("a/a", "a/b/a", "b/b", "c")])

    def teardown(self):
        if self.is_open:
            self.deadline()
        self.collect()
        shutil.rmtree(self.folder)

    @property
    def is_open(self):
        return self.state.recorded.is_running(time.time())

    def give(self, **order):
        self.state = State(self.state.spec, (*self.state.orders, {"at": moment(), **order}))

    def files(self):
        paths = (path for path in self.home.rglob("*") if path.is_file())
        return {str(path.relative_to(self.home)): path.read_text() for path in paths}

    def disturb(self):
        for truth in self.truths.values():
            truth.is_disturbed |= not truth.is_cut

    def all_are_cut(self):
        for truth in self.truths.values():
            truth.is_cut = True

    @rule(changes=CHANGES)
    def change(self, changes):
        """At any time: the seat may have extra time, or have been tampered with."""
        for kind, which, path in changes:
            present = sorted(self.home.rglob("*")) or [self.home / path]
            chosen, target = present[which % len(present)], self.home / path
            if kind != "save_again" and (kind != "rename" or target != chosen):
                remove(chosen if kind == "delete" else target)
            for folder in above(path) if kind == "save" else ():
                with suppress(OSError):
                    (self.home / folder).unlink()  # A file that is in the way.
            with suppress(OSError):
                if kind == "rename":
                    chosen.rename(target)
                elif kind != "delete":
                    self.saved.add(text := str(next(self.numbers)) if kind == "save" else "same")
                    write(self.home, {path: text})
            self.disturb()

    @precondition(lambda self: self.is_open)
    @rule(before=CHANGES, after=CHANGES)
    def deadline(self, before=(), after=()):
        self.change(before)
        self.give(kind="pause")
        self.give(kind="end")
        run = self.state.recorded.current
        self.truths[run.name, run.deadline(HOME)] = Truth(self.files(), set(self.saved))
        self.change(after)

    @precondition(lambda self: not self.is_open)
    @rule(after_the_cut=st.booleans())
    def extend(self, after_the_cut):
        if after_the_cut:
            freeze.await_cuts(SEAT)
            self.all_are_cut()
        self.give(kind="extend", home=HOME, seconds=1000)

    @precondition(lambda self: not self.is_open)
    @rule(with_a_reset=st.booleans())
    def next_round(self, with_a_reset):
        if with_a_reset:
            assert freeze.archive(self.state, SEAT, moment()) == []
            self.all_are_cut()
            freeze.clear(self.state, SEAT)
            self.give(kind="reset")
            assert self.files() == {}
        self.give(**started(str(len(self.state.orders))))

    @rule(changes=CHANGES)
    def snapshot(self, changes):
        self.change(changes)
        moment()
        (historian := Historian(self)).snapshot(SEAT, self.state.spec.places[SEAT])
        assert SEAT in historian.looked_at

    @rule(renames=st.integers(0, 8))
    def steward_works_until_it_is_killed(self, renames):
        def replace(path, target, real=Path.replace):
            if next(count) >= renames:
                raise Killed
            return real(path, target)

        count = itertools.count()
        with patch.object(Path, "replace", replace), suppress(Killed):
            for each in deadlines_of(self.state, time.time()):
                if each.due < time.time():
                    each.cut()
            self.all_are_cut()
            cutter.seal_cuts(SEAT, self.state.spec.places[SEAT])

    @precondition(lambda self: not self.is_open)
    @rule()
    def collect(self):
        for run in self.state.recorded.started_rounds:
            for part, kept in freeze.frozen(self.state, SEAT, run).items():
                self.compare(kept, self.truths[run.name, run.deadline(HOME * (part == "work"))])
        self.all_are_cut()

    def compare(self, kept, truth):
        files, said = texts(self.store, kept.files), [*kept.notes.items(), *kept.doubts.items()]
        assert all(map(self.store.is_sound, kept.contents))
        assert set(files.values()) <= truth.ever_saved, "something late was kept"
        assert not any(above(path) & files.keys() for path in files), "it cannot be unpacked"
        if not truth.is_disturbed:
            assert (files, kept.aside, said) == (truth.files, {}, [])
        for path in {path for path, _ in files.items() ^ truth.files.items()}:
            is_named = any(each == path for each, _ in said)
            around = {note for each, note in said if each in above(path)}
            is_covered = around & {*MOVED, *(() if path in files else ["entries changed late"])}
            assert is_named or is_covered, f"{path} differs, and nothing says so"


def test_frozen_work_is_the_home_at_its_deadline_or_says_how_it_differs(monkeypatch, tmp_path):
    for owner, name in [(share, "HOMES"), (share, "OWN"), (share, "SCRATCH"), (record, "fetch")]:
        monkeypatch.setattr(owner, name, getattr(owner, name))
    monkeypatch.setattr(Contest, "within", tmp_path, raising=False)
    for module in (cutter, freeze, snapshots):
        monkeypatch.setattr(module, "GRACE_SECONDS", 0)
    monkeypatch.setattr(store, "MOST_SNAPSHOTS", 1)
    monkeypatch.setattr(disk, "sync", lambda _: None)
    how = settings(derandomize=True, max_examples=100, stateful_step_count=20, deadline=None)
    run_state_machine_as_test(Contest, settings=how)
