"""The kernels of a seat's server. This file runs in the seat's image.

A task with packages or models of its own has a kernel of its own: the image's Python with other
variables. The folder decides between those kernels, as it does in a graded run, whichever of them
a notebook names.
"""

import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpec, KernelSpecManager
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from seat_environment import JUPYTER_DATA, TASKS, at_home, has_software, task_at

_OF_A_TASK = "olympiad-"


def kernel_of(task: Path) -> str:
    """The name of a task's kernel. Jupyter allows few characters in it, and ignores their case."""
    name = "/".join(task.parts[-2:])
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower())
    return f"{_OF_A_TASK}{plain}-{sha256(name.encode(errors='replace')).hexdigest()[:4]}"


def _tasks_by_kernel() -> dict[str, Path]:
    with suppress(OSError):
        return {kernel_of(task): task for task in TASKS.glob("*/*/") if has_software(task)}
    return {}


class KernelsAtHome(KernelSpecManager):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # Last, so that a contestant can add kernels but not hide the image's.
        self.kernel_dirs.append(f"{JUPYTER_DATA}/kernels")

    def find_kernel_specs(self) -> dict[str, str]:
        try:
            found = super().find_kernel_specs()
        except OSError:  # The contestant's own folder of kernels cannot be read.
            found = KernelSpecManager().find_kernel_specs()
        if NATIVE_KERNEL_NAME in found:
            found |= dict.fromkeys(_tasks_by_kernel(), found[NATIVE_KERNEL_NAME])
        return found

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        task = _tasks_by_kernel().get(kernel_name) if kernel_name.startswith(_OF_A_TASK) else None
        # A notebook may name the kernel of a task that is over.
        name = NATIVE_KERNEL_NAME if kernel_name.startswith(_OF_A_TASK) else kernel_name
        spec = super().get_kernel_spec(name)
        spec.env = at_home(task) | spec.env
        spec.display_name = f"Python ({task.name})" if task else spec.display_name
        return spec


class KernelsByFolder(AsyncMappingKernelManager):  # type: ignore[misc]
    async def start_kernel(self, **how: Any) -> str:
        name = how.get("kernel_name") or self.default_kernel_name
        is_ours = name == NATIVE_KERNEL_NAME or name.startswith(_OF_A_TASK)
        with suppress(OSError):  # The share may be away.
            if is_ours and (task := task_at(Path(self.cwd_for_path(how.get("path") or "")))):
                how["kernel_name"] = kernel_of(task) if has_software(task) else NATIVE_KERNEL_NAME
        return str(await super().start_kernel(**how))
