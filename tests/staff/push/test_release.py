"""What seats have in /tasks: before a round, at its start, and after a correction."""

import json
import shutil
from unittest.mock import Mock

from olympiad.cli.setup import deploy
from olympiad.deploy.engine import runs
from olympiad.marshal.tasks import release
from tests.staff.push.conftest import read, write

DAY = {
    "tasks/day/one/statement.md": "Sort.",
    "tasks/day/one/data/jury/1.png": "a class of pictures",
    "tasks/day/one/jury/answers/a": "secret",
    "tasks/day/two/Jury/a": "secret",
    "tasks/day/jury/notes": "secret",
}
PUBLIC = {"day/one/statement.md": "Sort.", "day/one/data/jury/1.png": "a class of pictures"}


def test_a_release_is_one_rename_of_the_same_bytes_without_the_jurys(hall, monkeypatch):
    hall.push(DAY | {"tasks/practice/one/statement.md": "Warm up."})
    hall.tasks.hand_out(hall.contest.state)
    assert not read(hall.released)

    monkeypatch.setattr(release, "listing", None)  # So it cannot take longer for more files.
    hall.start("day")
    assert read(hall.released) == PUBLIC
    given = hall.share / "marshal/tasks/day/one"
    assert (given / "statement.md").samefile(hall.released / "day/one/statement.md")
    assert (given / "jury/answers/a").read_text() == "secret"
    assert hall.journal[-1] == {"kind": "tasks", "round": "day"}


def test_a_correction_is_released_and_journalled_and_disturbs_no_other_file(hall):
    hall.push(DAY | {"tasks/day/one/data/leak": "answers"})
    hall.start("day")
    data = hall.released / "day/one/data"
    inodes = {path: path.stat().st_ino for path in (data, *data.glob("jury/**/*"))}
    (hall.folder / "tasks/day/one/data/leak").unlink()
    write(hall.folder, {"tasks/day/one/statement.md": "Sort well.", "tasks/day/jury/notes": "new"})

    assert "Corrected in day" in hall("push", "--reason", "a typo").out
    seen = read(hall.released)
    assert json.loads(seen.pop("day/.corrections.json")) == [["one/data/leak", "one/statement.md"]]
    assert seen == PUBLIC | {"day/one/statement.md": "Sort well."}
    assert inodes == {path: path.stat().st_ino for path in inodes}
    (entry,) = (each for each in hall.journal if each["kind"] == "correction")
    assert (entry["files"], entry["reason"]) == ("one/data/leak, one/statement.md", "a typo")


def test_the_same_bytes_sent_again_after_a_restore_are_no_correction(hall):
    hall.push(DAY)
    hall.start("day")
    shutil.rmtree(hall.share / "marshal/pushed")
    assert "5 added" in hall.push()
    assert read(hall.released) == PUBLIC


def test_the_jury_reads_every_round_beforehand_but_not_its_own_folders(hall):
    hall.contest.deploy(roles={"jury": {"count": 1}})
    hall.push(DAY)
    write(hall.share, {"marshal/tasks/practice/by-hand.md": "Warm up."})
    hall.tasks.prepare(hall.contest.state)
    assert read(hall.share / "marshal/preview") == PUBLIC | {"practice/by-hand.md": "Warm up."}
    assert not read(hall.released)


def test_by_hand_a_link_is_followed_and_a_broken_one_blocks_nothing(hall):
    given = hall.share / "marshal/tasks/day"
    write(given, {"a.md": "Sort.", "one/jury/answers": "secret"})
    for name, target in (("b.md", "a.md"), ("broken", "nowhere"), ("loop", ".")):
        (given / name).symlink_to(target)
    hall.start("day")
    (given / "a.md").write_text("Half of a new ver")
    hall.tasks.prepare(hall.contest.state)
    assert read(hall.released) == {"day/a.md": "Sort.", "day/b.md": "Sort."}


def test_a_rounds_models_go_when_the_next_round_starts(hall):
    write(hall.share / "marshal/tasks/practice", {"a.md": "", ".models/models--a/refs/main": "1"})
    hall.contest.ran("practice", ended=30)
    hall.tasks.hand_out(hall.contest.state)
    assert "practice/.models/models--a/refs/main" in read(hall.released)
    hall.start("day")
    assert list(read(hall.released)) == ["practice/a.md"]
    hall.tasks.prepare(hall.contest.state)
    assert not list((hall.share / "marshal/withdrawn").iterdir())


def test_a_deployment_in_mid_round_corrects_nothing(hall, monkeypatch):
    monkeypatch.setattr(runs, "up", lambda *_, **__: Mock())
    monkeypatch.setattr(deploy, "_tell_of_the_schedule", Mock())
    write(hall.folder, DAY)
    assert "5 added" in hall("up", "--yes").err
    hall.start("day")
    write(hall.folder, {"tasks/day/one/statement.md": "Half of a new ver"})
    assert "nothing was pushed" in hall("up", "--yes").err
    assert read(hall.released) == PUBLIC
