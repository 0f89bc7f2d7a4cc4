"""Takes the manual's screenshots, from a demo that has just been started. It ends the demo's round.

usage: sudo bin/olympiad demo && sudo .venv/bin/python docs/pictures/take.py
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, sync_playwright

from olympiad.deploy.downloads.cache import cache_folder
from olympiad.deploy.engine.workspace import Workspace
from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent

DEMO = LabEvent(Lab(cache_folder() / "demo"))


def olympiad(*arguments: str) -> None:
    command = [sys.executable, "-m", "olympiad", *arguments]
    subprocess.run(command, cwd=DEMO.folder, env=DEMO.pulumi.environment, check=True)


def visit(browser: Browser, address: str, *login: str, height: int = 720) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": height}, ignore_https_errors=True)
    page.set_default_timeout(90_000)
    page.goto(address)
    for field, text in zip(page.locator("input:visible").all(), login, strict=False):
        field.fill(text)
    if login:
        page.keyboard.press("Enter")
    return page


def keep(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.screenshot(path=Path(__file__).with_name(f"{name}.png"))


def work(page: Page, notebook: str | None = None) -> None:
    """Run the starter, or another notebook in its place, and hand it in."""
    page.locator(".jp-RenderedMarkdown h1").first.wait_for()
    path = "spirals/solution.ipynb"
    if notebook:
        save = (
            "jupyterapp.serviceManager.contents.save(path, {type: 'file', format: 'text', content})"
        )
        page.evaluate(f"([path, content]) => {save}", [path, notebook])
    opening = {"path": path, "options": {"mode": "split-right"}}
    page.evaluate(
        "async how => { await jupyterapp.commands.execute('docmanager:open', how) }", opening
    )
    page.get_by_text("| Idle").wait_for()
    page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells') }")
    page.evaluate("jupyterapp.shell.collapseLeft()")
    page.get_by_role("button", name="Hand in").click()
    page.locator("#olympiad-hand-ins", has_text="Score").wait_for()


def main() -> None:
    hall = DEMO.outputs()
    desk = Workspace(DEMO.stack_file, DEMO.pulumi.environment).keyring().logins
    solution = DEMO.folder / "tasks/practice/spirals/jury/solutions/solution.ipynb"
    with sync_playwright() as playwright, TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        first, second = (
            visit(browser, hall["login"], seat, hall["passwords"][seat])
            for seat in ("seat-01", "seat-02")
        )
        work(first)
        work(second, solution.read_text())
        keep(first, "seat")

        first.get_by_text("Ask the jury").click()
        first.get_by_label("Question").fill("May we use the test points without their labels?")
        first.get_by_role("button", name="Send").click()
        second.get_by_text("Call an invigilator").click()
        second.get_by_role("button", name="Water").click()
        staff = visit(browser, hall["desk"], "chief", desk.desk_password("chief"))
        staff.locator("#olympiad-open article").nth(1).wait_for()
        staff.locator("#olympiad-tabs .grading").wait_for()
        keep(staff, "desk")

        olympiad("round", "end", "--yes")
        olympiad("collect", f"{scratch}/work")
        olympiad("grade")
        olympiad("results", f"{scratch}/ranking", "--round", "practice")
        keep(visit(browser, f"file://{scratch}/ranking/index.html", height=340), "results")


if __name__ == "__main__":
    main()
