"""What every page gets from shared/, where it depends on a real browser."""

from tests.browser.hall import PHONE

TWO_BUTTONS_IN_ONE_PLACE = """async () => {
  const { button } = await import("/_olympiad/shared/dom.js");
  window.pressed = [];
  const second = button("Second", () => pressed.push("second"));
  const first = button("First", () => (pressed.push("first"), first.replaceWith(second)));
  document.querySelector("main").before(first);
}"""


def test_a_double_tap_presses_once_even_if_another_button_comes_under_the_finger(hall):
    page = hall.wall(**PHONE).page
    page.evaluate(TWO_BUTTONS_IN_ONE_PLACE)
    page.get_by_role("button", name="First").dblclick()
    assert page.evaluate("pressed") == ["first"]
    page.get_by_role("button", name="Second").tap()
    assert page.evaluate("pressed") == ["first", "second"]
