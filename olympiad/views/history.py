"""What `seat restore` says of the versions in a home's history."""

from olympiad.marshal.history.model.requests import Version
from olympiad.prose import local
from olympiad.staff.collect.names import legible


def is_checkpoint(path: str) -> bool:
    """Whether a path is one of JupyterLab's checkpoints. Those can be restored by name, but are not
    listed.
    """
    return ".ipynb_checkpoints" in path.split("/")


def describe(version: Version, zone: str, name: str = "") -> str:
    marks = [version["round"], "blank" * version["blank"], "deleted" * version["deleted"]]
    columns = [version["id"], local(version["saved"], zone), f"{version['size']:>10} bytes", name]
    return "  ".join(filter(None, [*columns, ", ".join(filter(None, marks))]))


def restored(copy: str, seat: str, is_late: bool) -> str:
    told = f"Restored as {legible(copy)}"
    return told + is_late * (
        "\nIts deadline has passed, so this copy is not collected; the collection flags it."
        f" For it to count, give time with `olympiad seat extend {seat}`."
    )
