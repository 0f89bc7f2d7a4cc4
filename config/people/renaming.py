"""Correcting a name in the seating, so that its owner keeps their seat, home and password."""

import re
from pathlib import Path

from olympiad.config.people.roster import MAX_NAME, fold
from olympiad.config.people.seating import Person, seat_id
from olympiad.config.people.seating_file import SeatingFile
from olympiad.errors import BadInput


def rename(folder: Path, stack: str, seat: str, name: str) -> Person:
    """Correct the name of the person who has or had that seat, and return them as they were.

    The organiser may correct the roster before this, after it, or never. If they did so before, the
    corrected name was taken for a new person. That duplicate is now marked as `replaced`. It stays
    in the seating, because its home may have been used meanwhile.
    """
    file, name = SeatingFile.of(folder, stack), " ".join(name.split())
    seating, wanted = file.read(), seat_id(int(seat)) if seat.isdecimal() else seat.lower()
    if not fold(name) or len(name) > MAX_NAME or re.search("[\ud800-\udfff]", name):
        raise BadInput(f"a name is text of 1 to {MAX_NAME} characters")
    there = [one for one in seating.people if seat_id(one.seat) == wanted and not one.replaced]
    if not there:
        raise BadInput(f"nobody on the roster has or had {wanted}; see `olympiad plan`")
    namesakes = [one for one in seating.people if one.present and fold(one.name) == fold(name)]
    # With its number in the roster, the newcomer is at the same seat.
    was = next((one for one in there if one.present and one not in namesakes), None)
    was = was or next((one for one in there if not one.present), there[0])
    namesakes = [one for one in namesakes if one is not was]

    if was.present and namesakes and not was.code:
        raise BadInput(
            f"{seat_id(namesakes[0].seat)} is {name} too. Give the roster a column of codes, run "
            "`olympiad plan`, and then correct the name in the roster"
        )
    doubles = [] if was.present else namesakes
    deployed = SeatingFile.deployed(folder, stack).people()
    doubles = [one for one in doubles if len(doubles) == 1 or one.home not in deployed]
    if not was.present and len(doubles) != 1:
        raise BadInput(
            f"{was.name} is no longer on the roster. They can be renamed only if the roster has "
            f"exactly one new person called {name}, and it has {len(doubles)}"
        )
    listed_as = (was.listed_as or was.name) if was.present else ""
    now = was.model_copy(update={"name": name, "listed_as": listed_as, "present": True})
    changed = {was.home: now} | {
        one.home: one.model_copy(update={"present": False, "replaced": True}) for one in doubles
    }
    people = (changed.get(one.home, one) for one in seating.people)
    file.write(seating.model_copy(update={"people": tuple(people)}))
    return was
