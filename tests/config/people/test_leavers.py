"""Whoever had a home stays in the seating under their own name, whatever becomes of the roster."""

import pytest

from olympiad.config.people.names_alike import are_alike
from olympiad.config.people.renaming import rename
from olympiad.config.people.seating_file import SeatingFile
from olympiad.errors import BadInput
from tests.config.people.test_identity import places, planned  # noqa: F401
from tests.staff.rounds.conftest import contest, fake_api  # noqa: F401


def deploy(folder, stack="x"):
    SeatingFile.deployed(folder, stack).write(SeatingFile.of(folder, stack).read())


def names(folder):
    return {home: one.name for home, one in SeatingFile.of(folder, "x").people().items()}


def test_a_reserve_with_a_leavers_code_gets_neither_her_home_nor_her_results(planned, tmp_path):
    hers = planned("name,code", "Mira Lind,SE1", "Otto Hahn,SE2").seats[0].home
    deploy(tmp_path)
    with_reserve = "name,code", "Nils Lind,SE1", "Otto Hahn,SE2"
    with pytest.raises(BadInput, match="the code se1 is Mira Lind's, and Nils Lind would take"):
        planned(*with_reserve)
    planned("name,code", "Otto Hahn,SE2")
    after = planned(*with_reserve)
    assert hers not in {seat.home for seat in after.seats}
    assert places(planned(*with_reserve)) == places(after)
    assert names(tmp_path)[hers] == "Mira Lind"

    planned("name,code", "Otto Hahn,SE2")
    assert planned("name,code", "Mira Lind,SE1", "Otto Hahn,SE2").seats[0].home == hers


def test_a_new_name_for_a_deployed_code_is_confirmed_by_seat_rename(contest):
    (roster := contest.folder / "roster.csv").write_text("name,code\nAnna,A\nBoris,B\n")
    contest.deploy()
    deploy(contest.folder, "test")
    roster.write_text("name,code\nZoe Park,A\nBoris,B\n")
    assert "`olympiad seat rename 1 'Zoe Park'`" in " ".join(contest("plan").err.split())
    assert contest("seat", "rename", "1", "Zoe Park").out == "Anna (seat-01) is Zoe Park.\n"
    assert "renamed  Zoe Park (seat-01), was Anna" in contest("plan").out


def test_before_a_deployment_a_code_may_change_hands(planned):
    assert places(planned("name,code", "To come,A")) == places(planned("name,code", "Zoe Park,A"))


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Фёдоров Иван", "Федоров Иван Ильич", True),
        ("Ivan Petrow", "PETROV, Ivan", True),
        ("J. Nuñez", "José Nunez", True),
        ("Xiao Ming Li", "Xiaoming Li", True),
        ("Иван Петров", "Ivan Petrov", True),
        ("Anna Kowalska", "Piotr Kowalski", False),
        ("Wei Wang", "Li Wang", False),
        ("Иван Петров", "Иван Сидоров", False),
        ("王伟", "李娜", False),
    ],
)
def test_a_corrected_spelling_is_told_from_another_name(one, other, alike):
    assert are_alike(one, other) == are_alike(other, one) == alike


def test_deleting_the_seating_renumbers_and_loses_no_home_and_no_name(planned, tmp_path):
    first = planned("name,code", "Ann,A", "Bob Petrow,B").seats
    planned("name,code", "Bob Petrov,B")
    deploy(tmp_path)
    everyone = {first[0].home: "Ann", first[1].home: "Bob Petrov"}
    (tmp_path / "x.seating.json").unlink()
    assert names(tmp_path) == everyone
    assert places(planned("name,code", "Bob Petrov,B")) == [("seat-01", first[1].home)]
    SeatingFile.deployed(tmp_path, "x").path.unlink()
    assert names(tmp_path) == everyone


def test_an_older_copy_of_the_seating_forgets_nobody_who_was_deployed(planned, tmp_path):
    planned("name", "Ann")
    older = (file := tmp_path / "x.seating.json").read_bytes()
    planned("name", "Ann", "Bob")
    deploy(tmp_path)
    file.write_bytes(older)
    planned("name", "Ann")
    deploy(tmp_path)
    assert sorted(names(tmp_path).values()) == ["Ann", "Bob"]


def test_the_home_that_a_misspelling_made_keeps_its_name_after_a_rename(planned, tmp_path):
    (first,) = planned("name,seat", "Petrow,1").seats
    (second,) = planned("name,seat", "Petrov,2").seats
    rename(tmp_path, "x", "1", "Petrov")
    assert places(planned("name,seat", "Petrov,2")) == [("seat-02", first.home)]
    assert names(tmp_path) == {first.home: "Petrov", second.home: "Petrov"}
