"""`task.yaml` as authors write it: it means what they meant, or the cause is named."""

import pytest

from olympiad.config.tasks.task_settings import read_settings
from olympiad.errors import BadInput


def rules_of(folder, text):
    (folder / "task.yaml").write_text(text)
    return read_settings(folder / "task.yaml", "task.yaml").rules("day", "one")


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
        ("time: 1m\ntime: 2m", 'line 2: found duplicate key "time"'),
        ("better: max", "must be 'higher' or 'lower'"),
        ("{baseline: false, target: true}", "baseline: must be a number"),
    ],
)
def test_the_cause_is_named(tmp_path, text, words):
    with pytest.raises(BadInput) as refusal:
        rules_of(tmp_path, text)
    assert words in str(refusal.value)
