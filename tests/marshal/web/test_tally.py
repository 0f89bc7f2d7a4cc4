from olympiad.marshal.web.tally import SINGLY, Tally

HOUR = 3600


def guess(tally, now, address="192.0.2.1", home="anna"):
    tally.count("wrong password", "seat-01", home, address, now)
    return tally.due(now)


def test_five_hours_of_guessing_make_a_few_entries_that_count_every_guess():
    tally, entries = Tally(), []
    for now in range(5 * HOUR):
        entries += guess(tally, now, f"192.0.2.{now % 200}")
    entries += tally.due(6 * HOUR)
    assert len(entries) <= 16
    assert sum(entry.get("count", 1) for entry in entries) == 5 * HOUR
    first = entries[SINGLY]
    assert (first["since"], first["at"], first["count"]) == (5, 65, 61)
    assert first["addresses"] == [f"192.0.2.{host}" for host in range(5, 10)]


def test_a_flood_hides_no_mistake_at_another_seat_or_on_another_day():
    tally = Tally()
    for now in range(50):
        guess(tally, now)
    assert [entry["home"] for entry in guess(tally, 50, home="boris")] == ["boris"]
    assert [len(tally.due(now)) for now in (HOUR, 2 * HOUR)] == [1, 0]
    assert [entry["at"] for entry in guess(tally, 24 * HOUR)] == [24 * HOUR]
