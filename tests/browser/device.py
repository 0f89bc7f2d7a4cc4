"""One person's browser."""

from playwright.sync_api import expect

from tests.lab.page.tabs import Tab


class Device(Tab):
    """`connection` makes its network fail."""

    patience = 20_000

    def __init__(self, page, pictures, connection=None):
        super().__init__(page, pictures)
        page.set_default_timeout(self.patience)
        self.connection, self.errors = connection, []
        page.on("pageerror", lambda error: self.errors.append(error.stack))

    def part(self, name):
        return self.page.locator(f"#olympiad-{name}")

    def sees(self, where, text):
        expect(where).to_contain_text(text, use_inner_text=True, timeout=self.patience)
        expect(where).to_be_visible(timeout=self.patience)

    def loses(self, where):
        """Wait until it is no longer shown."""
        expect(where).to_be_hidden(timeout=self.patience)
