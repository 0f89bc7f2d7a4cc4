"""A task's own kernel, in a real JupyterLab that was open before the round began."""

import json

import pytest

from tests.lab.page.tabs import NOTEBOOK, write_notebook
from tests.staff.push.conftest import write

pytestmark = [pytest.mark.lab, pytest.mark.slow("starts four kernels"), pytest.mark.release]

PROBE = (
    "import os, requests; models = os.environ.get('HF_HUB_CACHE', '/none')\n"
    "print('own' if hasattr(requests, 'OWN') else 'usual', os.path.isdir(models + '/models--bert'))"
)


def test_the_folder_decides_the_kernel_with_no_step_by_the_contestant(seat, tab, jupyterlab):
    page, server = tab.page, seat.server

    def command(name, **arguments):
        page.evaluate("([n, a]) => void jupyterapp.commands.execute(n, a)", [name, arguments])

    def opened(path, kernel):
        tab.until(lambda: page.evaluate("jupyterapp.shell.currentWidget.context?.path") == path)
        tab.sees(page.locator("#jp-main-statusbar"), f"{kernel} | Idle")
        assert not tab.dialogs.count()

    assert "spirals" not in page.evaluate("fetch('/api/kernelspecs').then(it => it.text())")
    library = next(jupyterlab.glob("lib/python3.*")).name
    own = {
        f"python/lib/{library}/site-packages/requests/__init__.py": "OWN = True",
        "hub/models--we--bert/refs/main": "1",
        "hub/models--we--bert/snapshots/1/config.json": "{}",
    }
    staged = server.tasks.with_name("staged")
    write(staged / "spirals/.software", own)
    for task in ("spirals", "plain"):
        write(staged / task, {"statement.md": f"# {task}", "starter/notes.txt": ""})
        write_notebook(staged / task / "starter" / NOTEBOOK)
    staged.rename(server.tasks / "final")
    page.get_by_role("tab", name="statement.md").nth(1).wait_for()
    opened(NOTEBOOK, "Python 3 (ipykernel)")  # The statements have opened behind it.

    command("docmanager:open", path=f"spirals/{NOTEBOOK}")
    opened(f"spirals/{NOTEBOOK}", "Python (spirals)")
    tab.run(PROBE, "own True")
    tab.run("print(open('models/we/bert/config.json').read())", "{}")
    tab.photograph("task-kernel")
    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    saved = (server.home / "spirals" / NOTEBOOK).read_text()
    assert json.loads(saved)["metadata"]["kernelspec"]["display_name"] == "Python (spirals)"

    command("notebook:create-new", cwd="spirals", kernelName="python3")
    opened("spirals/Untitled.ipynb", "Python (spirals)")
    tab.run(PROBE, "own True")

    (server.home / "plain/copied.ipynb").write_text(saved)
    command("docmanager:open", path="plain/copied.ipynb")
    opened("plain/copied.ipynb", "Python 3 (ipykernel)")
    tab.run(PROBE, "usual False")

    command("terminal:create-new", cwd="spirals")
    page.locator(".xterm-screen").click()
    probe = f"{jupyterlab}/bin/python -c 'import requests; print(requests.OWN)' >seen\n"
    page.keyboard.type(probe)
    tab.until(lambda: (seen := server.home / "spirals/seen").exists() and seen.read_text())
    assert (server.home / "spirals/seen").read_text() == "True\n"
