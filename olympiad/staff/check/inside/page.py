"""Whether the image's JupyterLab has the internals that the contestant's page relies on.

They are not part of JupyterLab's public interface, so any release may drop one. The page uses them
in marshal/web/seat/lab/documents.js. JupyterLab's build shortens the names of variables but not
those of properties, so each can be found in its scripts.
"""

import re
from pathlib import Path

INTERNALS = {
    # A save calls it, with both versions, when the file has changed. The page replaces it.
    "_raiseConflict": r"this\._raiseConflict\([\w$]+,\s*[\w$]+\)",
    # A save that ends in an error of this name opens no dialog.
    "ModalCancelError": r'"ModalCancelError"',
    # It opens "File Save Error", which would take the keyboard. The page replaces it.
    "_handleError": r"async _handleError\([\w$]+,\s*[\w$]+\)",
    # The page saves notebooks itself, and then tells JupyterLab of the new file.
    "_updateContentsModel": r"this\._updateContentsModel\([\w$]+\)",
    # The page emits on this signal, although its public type can only be listened to.
    "saveState": r"get saveState\(\)\s*\{\s*return this\._saveState\b",
    # The page has no other way to reach the open files.
    "jupyterapp": r"window\.jupyterapp\s*=",
}


def page(folder: str) -> None:
    """Raise an error if the JupyterLab whose scripts are in `folder` lacks any of `INTERNALS`."""
    missing = INTERNALS
    for script in Path(folder).glob("*.js"):
        text = script.read_text("latin-1")
        missing = {name: sign for name, sign in missing.items() if not re.search(sign, text)}
    if missing:
        raise OSError(f"its JupyterLab lacks {', '.join(missing)}, which saving relies on")
