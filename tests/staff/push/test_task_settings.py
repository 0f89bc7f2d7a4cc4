"""`task.yaml` as authors write it: it means what they meant, or the cause is named."""

import json

import pytest

from olympiad.config.tasks.task_settings import read_settings
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.task_rules import Part, TaskRules


def rules_of(folder, text, files=""):
    (folder / "task.yaml").write_text(text)
    inside = files.split()
    return read_settings(folder / "task.yaml", "task.yaml", inside).rules("day", "one", inside)


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("better: Lower", "better", "lower"),
        ("time: 20 min", "seconds", 1200),
        ("time: 1 Hour 30 minutes", "seconds", 5400),
        ("time: 90secs", "seconds", 90),
        ("time: 1h5m", "seconds", 3900),
        ("output: [a.npy]", "output", "a.npy"),
        ("output: ['a, b.csv']", "output", "a, b.csv"),
        ("submit: my answer.csv", "submit", ("my answer.csv",)),
        ("submit: ['a, b.csv', '*.py']", "submit", ("a, b.csv", "*.py")),
        ("title: 'Task 1: Spirals'", "title", "Task 1: Spirals"),
        ("{baseline: 2e-8, target: 1e-3}", "baseline", 2e-8),
        ("data: dataset/", "data_name", "dataset"),
        ("{data: dataset, submit: data/a.csv}", "output", "data/a.csv"),
        ("{run: a.py, output: o, replace: ./test/}", "replace", ("test",)),
        ("{run: a.py, output: o, merge: [2024]}", "merge", ("2024",)),
        ("{run: a.py, output: '*.npy'}", "outputs", ("*.npy",)),
        ("output: [a.npy, b.npy]", "submit", ("a.npy", "b.npy")),
        ("{run: a.py, output: o, gpu: no}", "gpu", False),
        ("scorer: {time: 20 min}", "scorer_limit", 1200),
        ("time: 1m\nscorer:", "scorer_limit", 240),
        ("parts: {1: 40, F1@5: 60}", "parts", (Part("1", 40), Part("F1@5", 60))),
        (
            "{better: lower, baseline: 1, target: 0, parts: {a: 1, b: {points: 0,better: Higher}}}",
            "parts",
            (Part("a", 1, "lower"), Part("b", 0)),
        ),
        ("{baseline: 0, target: 1, points: 150}", "points", 150),
        ("{parts: {a: 1, b: 2}, relative: yes}", "relative", True),
        ("counts: Last", "counts", "last"),
        ("choose: 2", "choose", 2),
        ("marking: Hand", "is_ranked", True),
        ("{marking: hand, submit: essay.md}", "target", 100),
        ("{marking: hand, points: 25}", "target", 25),
        ("{marking: hand, points: 25, baseline: 1, target: 6}", "target", 6),
        ("{marking: hand, parts: {proof: 7}}", "parts", (Part("proof", 7, "higher", 0, 7),)),
        ("packages: [timm, nltk>=3]", "packages", ("timm", "nltk>=3")),
    ],
)
def test_it_is_read_as_it_was_meant(tmp_path, text, field, value):
    assert getattr(rules_of(tmp_path, text), field) == value


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("time: 0s", "time: must be at least 1s"),
        ("time: 500ms", "is not a duration"),
        ("run: '*.py'\noutput: a.csv", "'*.py' is a pattern"),
        ("run: [a.py, b.py]", "run: must name one file, not several"),
        ("output: a.npy, b.npy", "go in brackets, like [a.npy, b.npy]"),
        ("submit: a.ipynb, b.py", "go in brackets, like [a.ipynb, b.py]"),
        ("submit: a.ipynb b.py", "go in brackets, like [a.ipynb, b.py]"),
        ("time: 1m\ntitle: Task 1: Spirals", 'line 2 needs quotes, like title: "Task 1: Spirals"'),
        ("submit: *.py", 'like submit: "*.py"'),
        ("submit: [a.ipynb, *.py]", "a pattern that starts with * needs quotes"),
        ("time:\N{NO-BREAK SPACE}1m\nsize: 1Mi", "followed by a no-break space"),
        ("title:\N{NO-BREAK SPACE}'Task 1: Spirals'", "followed by a no-break space"),
        ("parts:\n\teasy: 40", "line 2 is indented with a tab"),
        ("time: 1m\ntime: 2m", 'line 2: found duplicate key "time"'),
        ("better: max", "must be 'higher' or 'lower'"),
        ("{baseline: false, target: true}", "baseline: must be a number"),
        ("{data: models, models: a/b}", "call its data something else"),
        ("data: a/b", "data: 'a/b' must be the plain name of one folder"),
        ("{data: dataset, submit: dataset/a}", "is in dataset/, which is read-only"),
        ("{run: a.py, output: '*'}", "and not a.py itself"),
        ("{submit: a.npy, output: [a.npy, b.npy]}", "submit: it must include b.npy"),
        ("{run: a.py, output: o, outputSize: 5Gi}", "outputSize: must be at most 4Gi"),
        ("{run: a.py, output: o, replace: a, merge: a}", "a is in both replace and merge"),
        ("{run: a.py, output: o, replace: a, merge: a/b}", "a/b is in a, which is replaced"),
        ("{output: o, gpu: false}", "gpu: it is about runs"),
        ("{run: a.py, output: o, timePerCall: 1s}", "only a jury/judge.py makes calls"),
        ("time_per_call: 1s", "did you mean 'timePerCall'"),
        ("parts: [easy, hard]", "parts: give each part its points, like {easy: 40, hard: 60}"),
        ("parts: {easy: 40%}", "parts.easy.points: must be a"),
        ("parts: {easy: }", "parts.easy.points: is required"),
        ("parts: {easy: {point: 1}}", "did you mean 'points'"),
        ("parts: {easy: -1}", "parts.easy.points: must be"),
        ("parts: {easy: 0}", "at least one must be worth"),
        ("{better: lower, parts: {rmse: 1}}", "parts.rmse: give its baseline and target"),
        ("parts: {live: 1}", "call the part something else"),
        ("parts: {a/b: 1}", "a part's name must be"),
        ("parts: {a: {points: 1, target: 1}}", "parts.a: give both baseline and target"),
        ("points: 150", "points: also give baseline and target"),
        ("{parts: {a: 1}, points: -1}", "points: must be"),
        ("relative: true", "relative: also give baseline"),
        ("counts: first", "must be 'chosen', 'best' or 'last'"),
        ("{counts: last, choose: 2}", "choose nothing if their last hand-in counts"),
        ("{attempts: 1, choose: 2}", "choose: it is more than `attempts`"),
        ("choose: true", "choose: must be"),
        ("marking: manual", "must be 'automatic' or 'hand'"),
        ("{marking: hand, run: a.ipynb}", "name what is handed in with `submit`"),
        ("{marking: hand, outputSize: 1Mi}", "outputSize: nothing is run or scored"),
        ("{marking: hand, counts: best}", "counts: the jury marks only one hand-in"),
        ("{marking: hand, better: lower}", "better: also give baseline and target"),
        ("{marking: hand, parts: {a: 1, b: 0}}", "parts.b: a part that is marked by hand"),
        ("scorer: {allow: [a, b]}", "only one destination"),
        ("scorer: {gpus: true}", "did you mean 'gpu'"),
        ("packages: requirements.txt", "has no file requirements.txt"),
        ("packages: ../requirements.txt", "has no file ../requirements.txt"),
    ],
)
def test_the_cause_is_named(tmp_path, text, words):
    with pytest.raises(BadInput) as refusal:
        rules_of(tmp_path, text)
    assert words in str(refusal.value)


JUDGE, SCORER, DRIVER = "jury/judge.py ", "jury/score.py ", "jury/driver.py "


@pytest.mark.parametrize(
    ("text", "files", "expected"),
    [
        ("run: a.py", JUDGE + SCORER, {"has_a_judge": True, "output": ""}),
        ("{run: a.py, output: o}", JUDGE + SCORER, {"has_a_judge": False}),
        ("submit: model.pt", JUDGE + SCORER + DRIVER, {"has_a_judge": True}),
        ("{submit: o, merge: images}", SCORER, {"merge": ("images",)}),
        ("submit: model.pt", JUDGE + DRIVER, {"is_run": True, "output": ""}),
        ("{submit: model.pt, output: o}", SCORER + DRIVER, {"is_run": True, "output": "o"}),
        ("{run: a.py, timePerCall: 200 ms}", JUDGE, {"call_seconds": 0.2}),
        ("{run: a.py, timePerCall: 1.5s}", JUDGE, {"call_seconds": 1.5}),
        ("{run: a.py, timePerCall: 2 min}", JUDGE, {"call_seconds": 120}),
        ("run: a.py", JUDGE + "public/judge.py", {"public_program": "judge.py"}),
        ("run: a.py", JUDGE + "public/score.py", {"public_program": ""}),
        ("{submit: a.py, marking: hand}", JUDGE + DRIVER, {"is_run": False}),
        ("submit: o", "jury/live/answers/a jury/final/answers/a", {"has_two_sets": True}),
    ],
)
def test_the_jurys_files_say_how_a_task_is_graded(tmp_path, text, files, expected):
    rules = rules_of(tmp_path, text, files)
    assert {name: getattr(rules, name) for name in expected} == expected
    assert TaskRules.read(json.loads(json.dumps(rules.stored()))) == rules


@pytest.mark.parametrize(
    ("text", "files", "words"),
    [
        ("submit: a.py", JUDGE, "run: name the notebook or .py file that jury/judge.py talks to"),
        ("{run: a.py, output: o}", JUDGE, "jury/judge.py scores no file"),
        ("run: driver.py", JUDGE + DRIVER, "is not handed in"),
        ("title: A", JUDGE + DRIVER, "submit: name the files"),
        ("submit: a.pt", SCORER + DRIVER, "name the file that jury/driver.py must write"),
        ("{run: a.py, time: 1s, timePerCall: 2s}", JUDGE, "longer than `time`"),
        ("{run: a.py, timePerCall: 0ms}", JUDGE, "timePerCall: must be a time like 200ms"),
        ("{run: a.py, scorer: {allow: llm}}", JUDGE, "shares its network"),
        ("{run: a.py, scorer: {gpu: true}}", JUDGE, "add gpu: false"),
    ],
)
def test_settings_that_contradict_the_jurys_files_are_refused(tmp_path, text, files, words):
    with pytest.raises(BadInput) as refusal:
        rules_of(tmp_path, text, files)
    assert words in str(refusal.value)


def test_a_hand_in_never_holds_the_driver_or_the_data(tmp_path):
    rules = rules_of(tmp_path, "{submit: '*', data: dataset}", JUDGE + DRIVER)
    assert rules.select(["a.py", "driver.py", "dataset/a", "data/a"]) == ["a.py", "data/a"]
