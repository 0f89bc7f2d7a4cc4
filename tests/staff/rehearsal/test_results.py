from xml.etree.ElementTree import fromstring

from olympiad.staff.rehearsal.results import Results, Sample
from olympiad.views.rehearsal import plot

SAMPLES = [
    *(Sample("seat-01", "save", n, n / 100) for n in range(1, 51)),
    *(Sample("seat-02", "save", n, n / 100) for n in range(51, 101)),
    Sample("seat-03", "save", 5, 120, "HTTP 502"),
    Sample("seat-03", "login", 9, 1, "refused"),
]


def test_percentiles_and_the_spread_leave_out_what_failed():
    told = Results(60, SAMPLES).as_json()
    assert told["actions"]["save"] == {
        "count": 100,
        "errors": 1,
        "p50": 0.5,
        "p95": 0.95,
        "p99": 0.99,
        "max": 1,
        "spread": 3,
        "slowest": "seat-02",
        "medians": {"seat-01": 0.25, "seat-02": 0.75},
    }
    assert told["actions"]["login"] == {"count": 0, "errors": 1}
    assert [each["why"] for each in told["errors"]] == ["refused", "HTTP 502"]


def test_the_plot_keeps_the_events_name_as_text_and_shows_every_seat():
    words = list(fromstring(plot(Results(60, SAMPLES), "<A & B>")).itertext())
    assert "<A & B>: 3 seats for 60 s, none of them on a GPU: 2 errors." in words
    assert {"seat-01: 250 ms", "seat-02: 750 ms", "seat-03"} <= set(words)
