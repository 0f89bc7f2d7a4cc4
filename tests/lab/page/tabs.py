"""A contestant's hands and eyes, in one tab of JupyterLab."""

import base64
import json
import random
import time

from playwright.sync_api import expect

from tests.waiting import eventually

NOTEBOOK = "solution.ipynb"
PATIENCE = {"timeout": 60_000}


def write_notebook(path):
    cell = {"cell_type": "code", "id": "1", "source": "", "outputs": [], "execution_count": None}
    kernel = {"name": "python3", "display_name": "Python 3 (ipykernel)"}
    whole = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}}
    path.write_text(json.dumps(whole | {"cells": [cell | {"metadata": {}}]}))


def enlarge(notebook, megabytes):
    whole, noise = json.loads(notebook.read_text()), random.Random(0)
    for number in range(megabytes):
        data = {"application/x-noise": base64.b64encode(noise.randbytes(750_000)).decode()}
        output = {"output_type": "display_data", "data": data, "metadata": {}}
        whole["cells"].insert(0, whole["cells"][-1] | {"id": f"c{number}", "outputs": [output]})
    notebook.write_text(json.dumps(whole))


def sources(path):
    return ["".join(cell["source"]) for cell in json.loads(path.read_text())["cells"]]


class Tab:
    def __init__(self, page, pictures):
        self.page, self._pictures, self.prompts = page, pictures, []
        page.set_default_timeout(PATIENCE["timeout"])
        page.on("dialog", lambda prompt: (self.prompts.append(prompt.type), prompt.dismiss()))
        page.on("pageerror", lambda error: print(error.stack))
        self.curtain, self.notices = (
            page.locator("#olympiad-curtain"),
            page.locator("#olympiad-notices"),
        )
        self.dialogs = page.locator(".jp-Dialog")

    def await_notebook(self):
        self.page.get_by_text("| Idle").wait_for()
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def open(self, name):
        self.page.evaluate("jupyterapp.commands.execute('filebrowser:refresh')")
        self.page.get_by_role("listitem").get_by_text(name, exact=True).dblclick()
        self.sees(self.page.locator(".lm-DockPanel-tabBar .lm-mod-current"), name)
        self.page.evaluate("jupyterapp.shell.currentWidget.revealed")

    def move(self, area):
        """The current document, as "Move to Right Sidebar" and its like do."""
        self.page.evaluate(
            """area => jupyterapp.commands.execute(
                "application:move-widget", { area, id: jupyterapp.shell.currentWidget.id })""",
            area,
        )

    def go_to_the_last_cell(self):
        """A long notebook makes a cell's editor only when that cell comes into view."""
        self.page.evaluate(
            """async () => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.activeCellIndex = notebook.widgets.length - 1;
                await notebook.scrollToItem(notebook.activeCellIndex);
                await notebook.activeCell.ready;
            }"""
        )

    def type(self, text):
        """At the end of the last cell, or of the file."""
        self.page.locator(".jp-MainAreaWidget .cm-content:visible").last.click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.insert_text(text)

    def type_until_the_curtain_falls(self):
        self.type("")
        end = time.monotonic() + 30
        while not self.curtain.is_visible():
            assert time.monotonic() < end, "it never fell"
            self.page.keyboard.type("#1\n", delay=20)

    def run(self, code, output):
        self.type(code)
        self.page.keyboard.press("Shift+Enter")
        self.sees(self.page.locator(".jp-OutputArea-output").last, output)

    @property
    def cells(self):
        return self.page.evaluate(
            "jupyterapp.shell.currentWidget.context.model.sharedModel.cells.map(c => c.source)"
        )

    def sees(self, where, text):
        expect(where).to_contain_text(text, use_inner_text=True, **PATIENCE)
        expect(where).to_be_visible(**PATIENCE)

    def until(self, condition):
        """Playwright hears of a page's events only while it is called."""
        return eventually(lambda: self.page.wait_for_timeout(50) or condition(), 30, 0)

    def photograph(self, name):
        self.page.screenshot(path=self._pictures / f"{name}.png")
