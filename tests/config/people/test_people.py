"""A roster, its groups and their roles, through to the plan."""

import pytest

from olympiad.config.people.roster_plan import load_plan
from olympiad.config.plan.cautions import warnings_about
from olympiad.errors import BadInput
from tests.events import event, plan, problems

CPU_POOL = {"hosts": "cpu[1:2]", "cpu": 32, "memory": "256Gi"}


@pytest.fixture
def planned(tmp_path):
    def planned(*rows, changes=None):
        (roster := tmp_path / "roster.csv").write_text("\n".join(["name;group", *rows]))
        settings = {"seats.count": None, "seats.roster": str(roster)} | (changes or {})
        return load_plan(event(settings), tmp_path, "x")

    return planned


def test_people_get_the_best_role_that_their_groups_grant(planned):
    changes = {
        "roles": {"admin": {"rank": 1}, "jury": None},
        "groups": {"Committee": "jury", "it": "admin", "guests": "none", "team": "contestant"},
    }
    rows = ["A;COMMITTEE", "B;committee, it", "C;guests, France", "D;guests|team", "E;France"]
    found = planned(*rows, "F;jury", "G;committee,team", changes=changes)
    assert [(seat.name, seat.role) for seat in found.seats] == [
        *((name, "contestant") for name in "DEG"),
        ("B", "admin"),
        ("A", "jury"),
        ("F", "jury"),
    ]
    assert [(one.name, one.why) for one in found.unseated] == [
        ("C", "the group guests, France gives no access")
    ]


def test_everyone_else_can_be_kept_out_and_a_misspelt_group_is_noticed(planned):
    found = planned(
        "A;team", "B;", changes={"groups": {"team": "contestant", "teem": "jury", "*": "none"}}
    )
    assert [one.name for one in found.unseated] == ["B"]
    assert "Nobody on the roster is in the group teem." in warnings_about(found)


def test_nobody_changes_pool_when_someone_leaves(planned):
    two = {"pools.a100.hosts": "one", "pools.cpu": CPU_POOL, "seats.pool": ["a100", "cpu"]}
    before = planned(*"ABCDE", changes=two)
    assert [seat.pool for seat in before.seats] == ["a100"] * 3 + ["cpu"] * 2
    assert planned(*"EDCB", changes=two).seats == before.seats[1:]


def test_too_many_people_are_refused_and_nothing_is_recorded(planned, tmp_path):
    with pytest.raises(BadInput, match="67 seats asked for, but there is room for 66"):
        planned(*(f"Person {number}" for number in range(67)))
    assert not (tmp_path / "x.seating.json").exists()


def test_a_corrected_name_is_pointed_out(planned):
    planned("Ivan Petrow")
    assert "If a name was only corrected" in warnings_about(planned("Ivan Petrov"))[0]


@pytest.mark.parametrize(
    "text", ["", '{"version": 2}', '{"people": [{"name": "A", "seat": 1, "home": "../x"}]}']
)
def test_a_seating_that_cannot_be_read_is_left_as_it_is(planned, tmp_path, text):
    (file := tmp_path / "x.seating.json").write_text(text)
    with pytest.raises(BadInput, match="is damaged, or from a later release"):
        planned("A")
    assert file.read_text() == text


def test_seats_that_are_not_guaranteed_need_no_room():
    full = plan({"roles.jury.count": 2})
    assert [seat.id for seat in full.seats[-2:]] == ["jury-01", "jury-02"]
    assert any(
        "want 2 places in pool a100, which has 0 spare" in each for each in warnings_about(full)
    )
    (problem,) = problems({"roles.jury": {"count": 2, "guaranteed": True}})
    assert "2 jury seats asked for, but there is room for 0" in problem


def test_a_role_has_its_own_pool_and_size():
    role = {"count": 1, "pool": "cpu", "cpu": 16, "guaranteed": True}
    seat = plan({"pools.cpu": CPU_POOL, "roles.coach": role}).seats[-1]
    assert (seat.pool, seat.gpu, seat.spec.each.threads) == ("cpu", None, 16)


def test_a_larger_guaranteed_seat_takes_several_places():
    large = {"roles.jury": {"count": 1, "cpu": 16, "guaranteed": True}}
    assert plan(large | {"seats.count": 64}).spare == 0
    assert problems(large | {"seats.count": 65})


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"seats.roster": "r.csv"}, "either count or roster"),
        ({"seats.draw": "1"}, "a draw needs a roster"),
        ({"seats.rosterEncoding": "ansi-ish"}, "not an encoding"),
        ({"groups": {"a": "jurry"}}, "groups.a: no role is called jurry"),
        ({"roles.seat": {}}, "cannot be called 'seat'"),
        ({"roles.jury.gpu": 1}, "roles.jury.gpu: unknown key"),
        ({"roles.jury.pool": "x"}, "roles.jury.pool: no pool is called x"),
        ({"roles.jury.memory": "300Mi"}, "roles.jury.memory: 300Mi must hold"),
        ({"roles.jury": {"count": 1, "cpu": 64}}, "1 jury seat asked for, but there is room for 0"),
        (
            {"roles.jury.allow": {"name": "x", "cidr": "192.0.2.20", "ports": 2049}},
            "roles.jury.allow[0].ports: opens NFS",
        ),
    ],
)
def test_refused(changes, words):
    assert words in "".join(problems(changes))


def roster_of(folder, text, **changes):
    (roster := folder / "roster.csv").write_text(text)
    settings = {"seats.count": None, "seats.roster": str(roster)} | changes
    return load_plan(event(settings), folder, "x")


def test_a_group_that_grants_nothing_is_named_with_its_rows_and_the_nearest(tmp_path):
    text = "name,group\nA,jury!\nB,juri\nC,juri\nD,жюри\nE,\nF,jury"
    warnings = " ".join(warnings_about(roster_of(tmp_path, text)))
    assert "Row 2 of the roster has the group 'jury!', and so the role contestant" in warnings
    assert "Row 3, 4 of the roster has the group 'juri'" in warnings
    assert warnings.count("Did you mean 'jury'?") == 2
    assert "The group жюри has no role" in warnings
    assert "жюри" not in " ".join(
        warnings_about(roster_of(tmp_path, text, groups={"*": "contestant"}))
    )


def test_no_column_that_looks_like_a_name_or_a_role_is_dropped_in_silence(tmp_path):
    text = "name,Second name,School name,group,Role\nA,B,C,,jury"
    ignored = [each for each in warnings_about(roster_of(tmp_path, text)) if "is ignored" in each]
    assert [each.split(" is ")[0] for each in ignored] == [
        "The roster's column second name",
        "The roster's column role",
    ]
    columns = {"seats.rosterColumns": {"name": ["name", "second name"], "group": "role"}}
    found = roster_of(tmp_path, text, **columns)
    assert (found.seats[0].name, found.seats[0].role) == ("A B", "jury")
    assert not [each for each in warnings_about(found) if "is ignored" in each]


def test_people_whom_the_last_release_knew_by_one_column_keep_their_homes(tmp_path):
    """It made the same of this roster as of one without the surnames."""
    before = roster_of(tmp_path, "name\nMira\nMira\nOtto")
    after = roster_of(tmp_path, "name,surname\nMira,Lind\nMira,Berg\nOtto,Hahn\nOtto,New")
    assert [(s.id, s.home) for s in after.seats[:3]] == [(s.id, s.home) for s in before.seats]
    assert [seat.name for seat in after.seats] == [
        "Mira Lind",
        "Mira Berg",
        "Otto Hahn",
        "Otto New",
    ]
    assert "Mira Berg (seat-02), was Mira" in map(str, after.changes)
