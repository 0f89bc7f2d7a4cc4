"""A statement's translations, as a contestant meets them in JupyterLab."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from olympiad.config.tasks.local_files import opened
from olympiad.config.tasks.task_folders import read_contents
from tests.events import event
from tests.lab.page.test_tasks import PICTURE, WIDTH
from tests.marshal.web.test_languages import add_language
from tests.staff.push.conftest import write

pytestmark = pytest.mark.lab

ARABIC = """# لولبان

صنّف كل نقطة $x_i - y$ باستخدام `model.fit(x)` ثم احفظ النتيجة.

![](img/a.svg)

$$\\sum_{i=1}^{n} (y_i - x_i)^2$$

- أولاً: اقرأ البيانات
- ثانياً: درّب النموذج

> ملاحظة مهمة

```python
print(f(1))
```
"""
TASK = {
    "statement.md": "# Two spirals\n![](img/a.svg)",
    "img/a.svg": PICTURE,
    "statement.pl.md": "\ufeff# Dwie spirale",
    "translations/Israel/statement.html": "<meta charset=utf-8><p>ספירלה</p><img src=../img/a.svg>",
}
EGYPT = "translations/Egypt [ar-EG]/statement.md"


def push(folder, seat, files, corrections=()):
    """Put on the seat's share what the laptop would send, and the list of corrections."""
    write(folder / "tasks/final/spirals", files)
    final = event({"rounds": [{"name": "final", "duration": "1h"}]})
    for path, file in read_contents(final, folder).files.items():
        with opened(file) as content:
            there, data = seat.server.tasks.parent / path, content.read()
        if not there.exists() or there.read_bytes() != data:
            write(seat.server.tasks.parent, {path: data})
    told = [[f"spirals/{each}"] for each in corrections]
    write(seat.server.tasks, {"final/.corrections.json": json.dumps(told)})


def test_a_persons_own_version_opens_and_only_its_changes_are_news(
    seat, early_tab, fake_api, tmp_path
):
    tab, page, folder = early_tab, early_tab.page, tmp_path / "event"
    shown = page.locator(".jp-MarkdownViewer:visible")
    fake_api.deploy(replace(seat.gate.view.state.spec, spoken={"home": "ar-EG"}), None)
    words = {"ask": "اسأل لجنة التحكيم", "submit about": "سلّم مهمة.", "folder": "الملفات"}
    add_language(fake_api, seat.gate, "ar", words)
    push(folder, seat, TASK | {EGYPT: ARABIC})
    seat.server.start()

    tab.sees(shown, "لولبان")
    tab.until(lambda: shown.locator("img").evaluate(WIDTH) == 90)
    expect(shown.locator("mjx-container")).to_have_count(2)
    for part, direction in (("h1", "rtl"), ("li", "rtl"), ("pre", "ltr"), ("mjx-container", "ltr")):
        expect(shown.locator(part).first).to_have_css("direction", direction)
    expect(page.locator("#olympiad-panel")).to_have_css("direction", "rtl")
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    tab.photograph("statement-arabic")
    login = {"SEAT_LOGIN": f"{tmp_path}", "JUPYTER_PORT": seat.server.url.rpartition(":")[2]}
    command = [tmp_path / "etc/bin/submit", "--help"]
    assert words["submit about"] in subprocess.check_output(
        [sys.executable, *command], env=os.environ | login, text=True
    )

    choice = page.get_by_label("Version of the statement")
    labels = ["★ Official version", "Egypt [ar-EG]", "Israel", "polski"]
    assert [
        re.sub("[\u2068\u2069]", "", it) for it in choice.locator("option").all_inner_texts()
    ] == labels
    choice.select_option(label="Israel")
    frame = page.frame_locator(".jp-HTMLViewer iframe")
    tab.until(lambda: frame.locator("img").evaluate(WIDTH) == 90)
    expect(frame.locator("p")).to_have_css("direction", "rtl")
    tab.photograph("statement-hebrew")
    choice.select_option(label="polski")
    tab.sees(shown.locator("h1"), "Dwie spirale")
    choice.select_option(label="Egypt [ar-EG]")

    corrections = ["statement.es.md"]
    push(folder, seat, {"statement.es.md": "# Dos espirales"}, corrections)
    expect(choice.locator("option")).to_have_count(5, timeout=20_000)
    assert tab.notices.inner_text() == ""
    corrections.append("statement.md")
    push(folder, seat, {"statement.md": TASK["statement.md"] + " Or three."}, corrections)
    tab.sees(tab.notices, "spirals/statement.md")
    behind = re.compile("The official version was corrected after this translation was made")
    text = shown.locator(".jp-RenderedMarkdown")
    expect(text).to_have_attribute("data-note", behind, timeout=20_000)
    tab.sees(tab.notices, behind)
    tab.photograph("statement-behind")
    push(folder, seat, {EGYPT: ARABIC + "\nأو ثلاثة"}, [*corrections, EGYPT])
    tab.sees(tab.notices, "was updated.")
    tab.sees(shown, "أو ثلاثة")
    expect(text).not_to_have_attribute("data-note", behind)


@pytest.mark.release
@pytest.mark.slow("starts one more JupyterLab")
def test_a_translation_that_arrives_late_is_offered_and_takes_no_focus(
    seat, early_tab, fake_api, tmp_path
):
    tab, page, folder = early_tab, early_tab.page, tmp_path / "event"
    shown = page.locator(".jp-MarkdownViewer:visible")
    fake_api.deploy(replace(seat.gate.view.state.spec, spoken={"home": "ar"}), None)
    push(folder, seat, {name: TASK[name] for name in ("statement.md", "img/a.svg")})
    seat.server.start()
    tab.sees(shown, "Two spirals")
    expect(page.get_by_label("Version of the statement")).to_be_hidden()

    cell = {"cell_type": "markdown", "id": "1", "metadata": {}, "source": ARABIC}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": kernel, "cells": [cell]}
    path = "translations/Arabic/statement.ipynb"
    push(folder, seat, {path: json.dumps(notebook)}, [path])
    tab.sees(tab.notices, "Your translation of spirals has arrived.")
    tab.sees(shown, "Two spirals")
    tab.notices.get_by_role("button", name="Open it").click()
    text = page.locator(".jp-Notebook .jp-RenderedMarkdown")
    expect(text).to_have_css("direction", "rtl", timeout=20_000)
    tab.until(lambda: text.locator("img").evaluate(WIDTH) == 90)
    tab.until(lambda: not tab.notices.inner_text())
    tab.photograph("statement-notebook")
    page.wait_for_timeout(2000)
    assert not page.evaluate("jupyterapp.shell.currentWidget.context.model.dirty")
    assert tab.dialogs.count() == 0
