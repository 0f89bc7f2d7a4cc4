"""What the back of a hall can see on the wall."""

from tests.browser.hall import RUSSIAN
from tests.waiting import eventually

CODE = "In task 2, use:\ndef score(a, b):\n    if a:\n        return b"
BACKGROUND = "getComputedStyle(document.body).backgroundColor"
NINE_SECONDS_PASS = "import('/_olympiad/shared/clock.js').then((it) => (it.clock.heardAt -= 9000))"
SHARE_OF_ITS_ROOM = """() => {
  const [text, room] = ["news", "notice"].map((id) => document.getElementById(`olympiad-${id}`));
  return Math.max(text.offsetHeight / room.clientHeight, text.offsetWidth / room.clientWidth);
}"""


def test_an_announcement_of_any_length_fills_its_room_and_is_whole(hall):
    hall.gate.start("day-1")
    wall = hall.wall(viewport={"width": 1920, "height": 1080})
    texts = {"short": "Lunch is at one", "code": CODE, "long": "Stay seated. " * 75 + "End"}
    for name, text in (texts | {"unbroken": "x" * 1000}).items():
        hall.announce(text)
        eventually(lambda text=text: wall.part("news").inner_text() == text)
        wall.photograph(f"wall-{name}")
        assert 0.75 < wall.page.evaluate(SHARE_OF_ITS_ROOM) <= 1
        room = wall.part("notice").bounding_box()
        assert room["y"] + room["height"] <= 1080


def test_a_pause_and_a_lost_connection_each_colour_the_whole_screen(hall):
    hall.gate.start("day-1")
    wall = hall.wall(**RUSSIAN)
    wall.sees(wall.part("phase"), "day-1")
    wall.photograph("wall-running")
    colours = [wall.page.evaluate(BACKGROUND)]

    hall.gate.give("pause")
    wall.page.locator("[data-state=paused]").wait_for()
    wall.photograph("wall-paused")
    colours.append(wall.page.evaluate(BACKGROUND))

    hall.announce(CODE)
    wall.sees(wall.part("news"), "def score")
    wall.connection.is_cut = True
    wall.page.evaluate(NINE_SECONDS_PASS)
    wall.sees(wall.part("trouble"), "Нет связи")
    wall.photograph("wall-lost")
    assert len({*colours, wall.page.evaluate(BACKGROUND)}) == 3

    wall.connection.mend()
    wall.page.locator("[data-state=paused]").wait_for()
    assert not wall.part("trouble").is_visible()
