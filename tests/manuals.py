"""Manuals to use as references: small made-up ones, and a real one."""

import io
import zipfile
from pathlib import Path

import pytest

DEBIANS = Path("/usr/share/doc/python3/html")
"""Python's manual, from the package python3-doc. It links to scripts in /usr/share/javascript."""
needs_debians = pytest.mark.skipif(not DEBIANS.exists(), reason="needs the package python3-doc")


def sphinx(project, version):
    """The files by which one of Sphinx's manuals says what it describes."""
    head = f"# Sphinx inventory version 2\n# Project: {project}\n# Version: {version}\n"
    return {"index.html": f"<h1>{project}</h1>", "objects.inv": head}


def zipped(files, top="", method=zipfile.ZIP_DEFLATED):
    """The bytes of a zip. A key of `files` is a path, or else a `ZipInfo`."""
    with zipfile.ZipFile(whole := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(top + name if isinstance(name, str) else name, content)
    return whole.getvalue()
