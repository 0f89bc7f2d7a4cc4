"""A member of staff's hands and eyes at the desk."""

from playwright.sync_api import expect

from tests.browser.device import Device

UNTIL_IT_SETTLES = """async (it) => {
  while (it.closest(".olympiad-settling")) await new Promise((done) => setTimeout(done, 20));
}"""


class Desk(Device):
    """Each method first goes to the pane that it needs, if the screen is too small to show it."""

    def __init__(self, *given):
        super().__init__(*given)
        self.dialog, self.receipt = self.part("sure"), self.part("receipt")

    def await_first_answer(self):
        self.part("tabs").locator(".hall").wait_for()

    def pane(self, name):
        if not self.part(name).is_visible():
            self.part("tabs").locator(f".{name}").click()
        return self.part(name)

    def press(self, where, name):
        self.click(where.get_by_role("button", name=name, exact=True))

    def click(self, button):
        """As soon as it takes a press. Playwright would wait too, but looks only now and then."""
        button.evaluate(UNTIL_IT_SETTLES)
        button.click()

    def open_seat(self, seat):
        if self.part("seat").is_visible():
            self.page.keyboard.press("Escape")
        self.pane("hall")
        self.click(self.part("map").get_by_role("button", name=f"{seat}:"))
        return self.part("seat")

    def begin(self, order, seat=None, **fields):
        """Open an order's dialog and fill it in. The fields are named by their labels."""
        if not seat:
            self.pane("round")
        self.press(self.open_seat(seat) if seat else self.part("orders"), order)
        for label, value in fields.items():
            control = self.dialog.get_by_label(label)
            control.check() if value is True else control.fill(value)

    def confirm(self):
        self.click(self.dialog.locator("form button:not([type=button])"))

    def order(self, order, seat=None, **fields):
        self.begin(order, seat, **fields)
        self.confirm()
        self.loses(self.dialog)

    def card(self, seat):
        return self.pane("queue").locator("#olympiad-open article", has_text=seat)

    def announce(self, text):
        self.pane("news").locator("textarea").fill(text)
        self.click(self.part("announce").locator("button.main"))

    def expect_draft(self, where, text):
        expect(where.locator("textarea")).to_have_value(text, timeout=self.patience)
