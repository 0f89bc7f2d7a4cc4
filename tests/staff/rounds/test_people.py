"""The commands about people: slips, status, renaming and the orders about one seat."""

import json
import re

from olympiad.marshal.hall.model.floor import Attendance, GetAttendance
from tests.pdf import pages
from tests.staff.rounds.conftest import DAY, PRACTICE

NAMESAKES = """\
name,seat,code,region,room,school
Ян,1,K1,North,A,One
Ада,2,K2,South,A,Two
Ян,3,K3,North,A,Six
"""


def printed(contest, name):
    return " ".join(" ".join(pages(contest.folder / name)).split())


def test_each_pile_has_its_file_and_round_in_the_events_language(contest):
    (contest.folder / "roster.csv").write_text(NAMESAKES)
    details = {"details": ["code", "region", "room", "school"]}
    contest.deploy(**{"event.language": "ru", "seats.rosterColumns": details})
    for options in ([], ["--round", "day"], ["3"], ["--door-list", "--round", "day"]):
        assert contest("slips", *options).status == 0
    assert printed(contest, "slips.pdf").count("Пароль") == 3
    assert printed(contest, "slips-day.pdf").count("Тур day") == 3
    assert "K3 · North · A · Six" in printed(contest, "slips-seat-03.pdf")
    door = printed(contest, "door-list-day.pdf")
    assert re.findall(r"seat-\d+", door) == ["seat-02", "seat-01", "seat-03"]
    assert "Подпись" in door
    assert not re.search(r"\w{4}-\w{4}-\w{4}", door)


def test_a_reissue_leaves_the_slip_that_was_printed_for_after_the_reset(contest):
    def password(*options):
        contest("slips", "1", "-o", contest.folder / "a.pdf", *options)
        return re.search(r"Password (\S+)", printed(contest, "a.pdf"))[1]

    contest.deploy(rounds=[PRACTICE, DAY | {"reset": True}])
    contest.ran("practice", ended=60)
    today, tomorrow = password(), password("--round", "day")
    assert "ends at the reset before day" in contest("seat", "reissue", "1").err
    assert password() not in (today, tomorrow)
    assert password("--round", "day") == tomorrow
    assert contest("round", "start").status == 0
    assert password() == tomorrow


def test_a_rename_needs_no_deployment(contest):
    assert contest("seat", "rename", "2", "Борис").out == "Boris (seat-02) is Борис.\n"
    done = contest("seat", "reissue", "2")
    assert done.err == "seat-02 is Борис\n"


def test_the_clock_and_status_show_what_has_befallen_people(contest):
    (contest.folder / "roster.csv").write_text("name,seat,extra time\nAnna,1,25%\nBoris,2,\n")
    assert "allowances of extra time are not those deployed" in contest("round", "status").err
    contest.deploy()
    started = json.loads(contest("round", "start", "--json").out)
    assert started["extended"]["seat-01"]["deadline"] == started["round"]["deadline"] + 900
    assert "moved to spare 2" in contest("seat", "move", "1", "spare  2").out
    said = contest("seat", "suspend", "2", "--stop-clock", "--reason", "a\x1b[2J nosebleed").out
    assert "seat-02: suspended, with its clock stopped at 1:00:00: a [2J nosebleed" in said
    assert "add --yes" in contest("seat", "disqualify", "2", "--reason", "x").err
    assert contest("seat", "move", "1", "x", "--ip", "1.2.3").status == 2

    anna, nobody = Attendance(3600, 5400, 7200, ["a", "b"]), Attendance(None, None, None, [])
    contest.serve(GetAttendance.handled_by(lambda _: {"seat-01": anna, "seat-02": nobody}))
    status = contest("status").out
    assert re.search(r"seat-01.* 01:30 +02:00", status)
    assert "seat-01: moved to spare 2; in 2 browsers at once, from a, b" in status
    assert "1 of 2 contestants have logged in; not seat-02" in status
    assert json.loads(contest("status", "--json").out)["seats"][1]["remark"] == "suspended"


def test_the_door_list_files_people_under_the_rosters_surnames(contest):
    rows = "First name,Surname,seat\nAda,van Zee,1\nZoe,García Márquez,2\nEva,Lind,3"
    (contest.folder / "roster.csv").write_text(rows)
    contest.deploy()
    assert contest("slips", "--door-list").status == 0
    order = "Zoe García Márquez seat-02 Eva Lind seat-03 Ada van Zee seat-01"
    assert order in printed(contest, "door-list.pdf")


def test_the_staffs_slips_are_in_the_events_language(contest):
    contest.deploy(**{"event.language": "ru", "staff": {"anna": "jury"}})
    assert contest("slips", "--staff").status == 0
    assert "жюри" in (slip := printed(contest, "staff-slips.pdf"))
    assert not re.search("staff|jury", slip)
