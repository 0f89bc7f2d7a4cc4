"""One seat's collection, details and sanctions in the evidence, handing work back, and wiping."""

import asyncio
import csv
import json
import time
import zipfile
from pathlib import Path

import pytest

from olympiad.config.people.seating import Person
from olympiad.errors import OlympiadError
from olympiad.staff.collect.manifest import Manifest
from olympiad.staff.wipe.safety import require_safe


@pytest.fixture
def people(hall):
    """Two are namesakes."""
    names = "Ян/Jan", "Ян/Jan", "Ada"
    for number, (seat, name) in enumerate(zip(hall.plan.seats, names, strict=True), 1):
        details = {"code": f"={number}", "region": "<North>"}
        hall.people[seat.home] = Person.model_construct(name=name, seat=number, details=details)
    for number in (1, 2, 3):
        hall.write(number, {"solution.py": f"answer {number}"})
    return hall


def test_details_and_a_disqualification_reach_the_manifest_the_key_and_the_report(people, olympiad):
    people.start()
    people.note("disqualify", 100, 2, reason="a phone in Ян's sock")
    people.freeze()
    assert "the seat: is disqualified: a phone" in olympiad("collect", "day").out
    entrants = Manifest.read(Path("day")).entrants
    assert [each.disqualified for each in entrants.values()] == [False, True, False]
    assert entrants["seat-02"].details == {"code": "=2", "region": "<North>"}
    assert Path("day/seat-02/work/solution.py").read_text() == "answer 2"

    olympiad("collect", "blind", "--anonymous")
    blind = Path("blind/manifest.json").read_text()
    assert "is disqualified" in blind
    assert not any(clue in blind for clue in ("sock", "North"))
    key = csv.DictReader(Path("blind.key.csv").read_text("utf-8-sig").splitlines())
    assert {row["seat"]: row["code"] for row in key}["seat-03"] == "'=3"

    assert json.loads(olympiad("report", "day", "--json").out)["secondsHad"]["seat-02"] == 100
    page = Path("day-report/seat-02.html").read_text()
    assert all(words in page for words in ("Disqualified", "&lt;North&gt;", "sock"))


def test_one_seat_is_collected_alone_and_in_mid_round_only_if_it_is_shut(people, olympiad):
    people.began = time.time() - 60
    people.start()
    assert "still running for seat-02" in olympiad("collect", "two", "--seat", "2").err
    people.note("suspend", 10, 2, reason="a phone", stop_clock=True)
    assert "is suspended, with 0:09:50 unused" in olympiad("collect", "two", "--seat", "2").out
    assert Path("two/seat-02/work/solution.py").read_text() == "answer 2"
    assert (list(Manifest.read(Path("two")).entrants), people.given) == (["seat-02"], [])
    assert olympiad("verify", "two").status == olympiad("report", "two").status == 0


def test_each_person_gets_back_their_own_work_of_every_round(people, olympiad):
    for name, after in (("one", 0), ("two", 1000)):
        people.write(1, {"solution.py": name})
        people.start(name, after)
        people.freeze()
        olympiad("collect", name)
    assert "3 archives" in olympiad("hand-back", "one", "two").out
    with zipfile.ZipFile("hand-back/seat-01 Ян Jan.zip") as archive:
        held = {name: archive.read(name) for name in archive.namelist()}
    assert held == {"one/work/solution.py": b"one", "two/work/solution.py": b"two"}
    assert "exists" in olympiad("hand-back", "one").err
    Path("two/seat-03/work/solution.py").write_text("forged")
    assert "does not verify" in olympiad("hand-back", "two", "-o", "other").err


def test_a_wipe_waits_for_a_sound_named_collection_of_each_round_on_this_machine(people, olympiad):
    def refusal():
        with pytest.raises(OlympiadError) as error:
            asyncio.run(require_safe(None, Path().glob("*/")))
        return str(error.value)

    def collect(name, after, *options):
        receipt = json.loads(olympiad("collect", name, "--json", *options).out)["receipt"]
        people.note("collected", after, round="one", receipt=receipt)

    people.start()
    people.freeze()
    assert "one was never collected" in refusal()
    collect("blind", 700, "--anonymous")
    assert "blind is anonymous" in refusal()
    collect("day", 701)
    assert asyncio.run(require_safe(None, Path().glob("*/"))) == [Path("day")]
    Path("day/seat-01/work/solution.py").unlink()
    assert "day does not verify" in refusal()
    for name in ("day", "blind"):
        Path(name).rename(Path("..", name))
    assert "is not here" in refusal()
    people.note("extend", 800, 1, seconds=60)
    assert "never collected" in refusal()
    people.note("extend", 900, 1, seconds=99999)
    assert "still running" in refusal()
