"""The row `page`. tests/lab/page/test_check.py runs it against the real JupyterLab."""

import re
from importlib.resources import files
from pathlib import Path

import pytest

from olympiad.staff.check.inside.page import INTERNALS, page

SCRIPT = (
    "get saveState(){return this._saveState}_maybeSave(e){return this._raiseConflict(i,e)}"
    '_raiseConflict(e,t){n.name="ModalCancelError"}(A||I)&&(window.jupyterapp=J)'
    "async _handleError(e,t){}_save(){this._updateContentsModel(t)}"
)


@pytest.mark.parametrize(
    ("old", "new", "lacking"),
    [
        *((name, "renamed", name) for name in INTERNALS),
        ("this._raiseConflict(i,e)", "this._ask(i,e)", "_raiseConflict"),
        ("this._raiseConflict(i,e)", "this._raiseConflict(e)", "_raiseConflict"),
    ],
)
def test_an_internal_that_is_gone_or_unused_or_called_otherwise_is_named(
    tmp_path, old, new, lacking
):
    (script := tmp_path / "core.js").write_text(SCRIPT)
    page(tmp_path)
    script.write_text(SCRIPT.replace(old, new))
    with pytest.raises(OSError, match=f"lacks {lacking}, which"):
        page(tmp_path)


def test_every_internal_that_the_page_uses_is_looked_for():
    """The types let the page reach a private member only by way of `#internals`."""
    scripts = Path(files("olympiad.marshal.web")).glob("seat/**/*.js")
    text = "".join(each.read_text() for each in scripts)
    used = {*re.findall(r"#internals\.(\w+)", text), *re.findall(r"\.(_\w+)", text)}
    assert {"_raiseConflict"} <= used <= INTERNALS.keys()
