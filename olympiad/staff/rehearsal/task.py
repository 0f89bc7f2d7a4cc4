"""Running a task's own notebook in a seat, as a contestant does in a round's first minute."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from olympiad.staff.client.visit import FAILURES, Kernel

_BEGIN = """
def _begin(task):
    import json, os, pathlib, shutil, tempfile
    task = pathlib.Path("/tasks", task)
    if not task.is_dir():
        raise OSError(f"{task} is not there; only the jury reads a task before its round")
    notebooks = sorted(task.glob("starter/*.ipynb")) or sorted(task.glob("statement*.ipynb"))
    if not notebooks:
        raise OSError(f"{task} has no starter notebook")
    os.chdir(folder := pathlib.Path(tempfile.mkdtemp(prefix="rehearsal-")))
    if (task / "starter").is_dir():
        shutil.copytree(task / "starter", folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    if (task / "data").is_dir():
        rules = json.loads(it.read_text()) if (it := task / ".task.json").exists() else {}
        (folder / rules.get("data_name", "data")).symlink_to(task / "data")
    cells = json.loads(notebooks[0].read_text("utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    print(json.dumps([str(folder), code]))
"""


@contextmanager
def starter_cells(kernel: Kernel, task: str) -> Iterator[list[str]]:
    """Yield the code of a task's first starter notebook, with the kernel working in a copy of the
    starter in /tmp.
    """
    folder, cells = json.loads(kernel.run(f"{_BEGIN}\n_begin({task!r})").rpartition("\n")[2])
    try:
        yield cells
    finally:
        with suppress(*FAILURES):
            kernel.run(f"__import__('shutil').rmtree({folder!r}, ignore_errors=True)")
