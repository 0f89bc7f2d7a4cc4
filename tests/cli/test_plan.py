import json

from tests.events import CHECKOUT, VENUE_FILE


def test_for_people(olympiad):
    done = olympiad("plan", "--cwd", CHECKOUT, "--stack", "venue")
    assert done.status == 0
    assert "66 seats, 0 spare" in done.out
    assert "Warning: Losing one worker" in done.out
    assert "\x1b" not in done.out


def test_for_programs(olympiad):
    plan = json.loads(olympiad("plan", "-C", CHECKOUT, "-s", "venue", "--json").out)
    assert (len(plan["seats"]), plan["capacity"], plan["spare"], len(plan["warnings"])) == (
        66,
        66,
        0,
        1,
    )
    url = "https://seat-01.hall.example.org"
    first = {"id": "seat-01", "role": "contestant", "pool": "a100", "url": url}
    assert plan["seats"][0] == first | {"guaranteed": True, "home": "seat-01"}
    assert {"source": "the nodes", "target": "192.0.2.20", "ports": "TCP 2049"} in plan["ports"]


def test_the_events_name_stays_text(olympiad, tmp_path):
    name = "[/bold] Финал :smile:"
    text = VENUE_FILE.read_text().replace("AI Olympiad final", f"'{name}'")
    (tmp_path / "Pulumi.x.yaml").write_text(text, encoding="utf-8")
    assert olympiad("plan", "-C", tmp_path).out.splitlines()[0] == name


def test_bad_input_exits_with_2(olympiad, tmp_path):
    (tmp_path / "Pulumi.x.yaml").write_text(VENUE_FILE.read_text().replace("66", "67"))
    done = olympiad("plan", "-C", tmp_path, "--json")
    assert (done.status, done.out) == (2, "")
    assert "seats.count: 67 seats asked for, but there is room for 66" in done.err
