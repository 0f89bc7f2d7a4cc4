"""A correction regrades the results that it can change, and no others."""

import json

import pytest

from olympiad.config.tasks.local_files import sha256_of
from olympiad.config.tasks.task_folders import read_task
from olympiad.marshal.storage import share
from olympiad.marshal.tasks import manifest
from olympiad.marshal.tasks.digests import with_digests
from olympiad.marshal.tasks.model.ended_rounds import decides_points
from olympiad.marshal.tasks.model.pushed import Changes, Pushed, folder_of
from olympiad.marshal.tasks.model.task_rules import TaskRules
from tests.staff.push.conftest import write
from tests.staff.push.test_hidden_data import TWO_SETS

JUDGED = TWO_SETS
SCORED = {it.replace("judge.py", "score.py"): text for it, text in JUDGED.items()}
SCORED["task.yaml"] += "\noutput: o"


@pytest.fixture
def push(tmp_path, monkeypatch):
    """Put files into the task and its manifest. Gives its rules, as the steward would have them."""
    monkeypatch.setattr(share, "OWN", tmp_path / "share")
    history = [None]

    def push(files, software=None):
        write(tmp_path / "one", files)
        local, rules = read_task(tmp_path / "one", "day")
        now = {path: Pushed(0, 0, False, sha256_of(file)) for path, file in local.items()}
        now |= {"tasks/day/one/.software/a": Pushed(0, 0, False, software)} if software else {}
        changed = {folder_of(path) for path, _ in now.items() - manifest.read().items()}
        manifest.update(now, Changes())
        history.append(with_digests(rules, history[-1], changed))
        assert history[-1] == with_digests(rules, None, None), "the old digests were misused"
        assert history[-1] == TaskRules.read(json.loads(json.dumps(history[-1].stored())))
        return history[-1]

    return push


def redone(before, after):
    """For each set that is regraded, whether its runs are, or only its scores."""
    pairs = zip(before.sets, after.sets, strict=True)
    return {
        old.data_set: "run" if old.data != new.data else "score"
        for old, new in pairs
        if (old.data, old.scorer) != (new.data, new.scorer)
    }


ALL = "live final public"


@pytest.mark.parametrize(
    ("path", "sets", "what"),
    [
        ("statement.md", "", ""),
        ("starter/a.py", "", ""),
        ("jury/solutions/a.py", "", ""),
        ("data/train.csv", ALL, "run"),
        ("data/test/answers", "public", "run"),
        ("jury/driver.py", ALL, "run"),
        ("jury/live/data/test/questions", "live", "run"),
        ("jury/final/data/images/3", "final", "run"),
        ("jury/live/answers/a", "live", "score"),
        ("jury/final/answers/a", "final", "score"),
        ("jury/PROGRAM.py", "live final", "score"),
        ("jury/metrics/f1.py", "live final", "score"),
        ("public/answers/a", "public", "score"),
    ],
)
@pytest.mark.parametrize("program", ["judge", "score"])
def test_a_corrected_file(push, program, path, sets, what):
    before = push(JUDGED if program == "judge" else SCORED)
    after = push({(path := path.replace("PROGRAM", program)): "corrected"})
    assert redone(before, after) == dict.fromkeys(
        sets.split(), "run" if program == "judge" else what
    )
    is_ranked = bool({"live", "final"} & {*sets.split()})
    assert ((before.data, before.scorer) != (after.data, after.scorer)) == is_ranked
    assert decides_points(path) or not is_ranked
    if what == "score":  # The view of the data need not be made again.
        assert [it.inputs for it in before.sets] == [it.inputs for it in after.sets]


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("attempts: 3", ""),
        ("time: 1m", "run"),
        ("gpu: false", "run"),
        ("outputSize: 1Gi", "run"),
        ("scorer: {gpu: true}", "score"),
        ("scorer: {time: 1h}", "score"),
        ("scorer: {allow: llm}", "score"),
        ("parts: {a: 1}", "score"),
    ],
)
def test_a_corrected_setting(push, line, what):
    before, after = push(SCORED), push({"task.yaml": f"{SCORED['task.yaml']}\n{line}"})
    assert redone(before, after) == dict.fromkeys(ALL.split() if what else (), what)


def test_other_points_of_a_part_regrade_nothing_and_other_software_everything(push):
    settings = JUDGED["task.yaml"] + "\nparts: {a: %d}"
    first, second = push(JUDGED | {"task.yaml": settings % 1}), push({"task.yaml": settings % 2})
    assert redone(first, second) == {}
    assert redone(second, push({}, software="a wheel")) == dict.fromkeys(ALL.split(), "run")


@pytest.mark.parametrize(
    ("settings", "digests", "rules_file"),
    [
        ("{run: a.py, output: o}", ("5dca1f0aade2b76c", "ec28e4b11f4b81a0"), "860d9b3f1576ac14"),
        ("submit: o", ("368400033b8cf6ac", "1918cdf140392a11"), "3aca5026664fa588"),
    ],
)
def test_a_task_without_options_is_as_earlier_releases_had_it(
    push, tmp_path, settings, digests, rules_file
):
    paths = "data/test data/train jury/data/test jury/answers/a jury/score.py jury/solutions/a.py"
    rules = push({path: path for path in paths.split()} | {"task.yaml": settings})
    assert (rules.data, rules.scorer) == digests
    generated = read_task(tmp_path / "one", "day")[0]
    assert sha256_of(generated["tasks/day/one/jury/.task.json"])[:16] == rules_file
    assert "tasks/day/one/.task.json" not in generated
