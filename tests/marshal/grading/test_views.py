"""What a Job sees of its round when data folders have views of their own."""

from olympiad.marshal.grading import rules
from tests.staff.push.conftest import read


def seen_by_the_run(graded):
    """The files under /tasks/practice, with each mount laid over those above it."""
    files, mounts = {}, graded.mounted(*graded.whose(), "run")
    for path in sorted(it for it in mounts if it.startswith("/tasks/")):
        place = f"{path}/".removeprefix("/tasks/practice/")
        assert (mounts["/tasks/practice"] / place).is_dir(), "a read-only view lacks a mount point"
        files = {name: text for name, text in files.items() if not name.startswith(place)}
        files |= {place + name: text for name, text in read(mounts[path]).items()}
    return files


def test_a_run_sees_what_a_seat_sees_and_the_hidden_data_of_its_own_task_alone(graded, monkeypatch):
    monkeypatch.setattr(rules, "LARGE_DATA", 1)
    other = {"statement.md": "", "data/a": "1", "data/b/c": "2", "jury/data/a": "not for this run"}
    graded.push(other, "two")
    graded.push({"statement.md": "", "data/small": "3"}, "three")
    for task, correction in (("one", {"statement.md": "New."}), ("two", {"data/a": "mended"})):
        graded.push(correction, task)
        graded.hand_in(files={"a.ipynb": task})
        in_a_seat = read(graded.hall.released / "practice")
        del in_a_seat[".corrections.json"]
        assert seen_by_the_run(graded) == in_a_seat | {"one/data/test": "hidden"}
        assert "/tasks/practice/two/data" in graded.mounted(*graded.whose(), "run")
        graded.runs()
        graded.scores(1)
