"""JupyterLab's settings in a seat. This file runs in the seat's image.

The server's own HOME is the read-only folder that holds this file, so it loads nothing that a
contestant wrote: no settings, extensions, `.pth` files or modules. Only kernels and terminals
are given the real home.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from jupyter_server.base.handlers import AuthenticatedFileHandler
from jupyter_server.services.contents.filecheckpoints import AsyncFileCheckpoints
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from tornado.web import HTTPError

sys.path.append(os.environ["JUPYTER_CONFIG_DIR"])

seat = import_module("seat_environment")
seat_files: Any = import_module("seat_files")
seat_notebooks = import_module("seat_notebooks")
seat_kernels = import_module("seat_kernels")
statements = import_module("statements")
seat.LANGUAGES.mkdir(parents=True, exist_ok=True)
sys.path.append(str(seat.LANGUAGES))
HOME, LOGIN = seat.HOME, seat.LOGIN
RUNTIME = Path(os.environ["JUPYTER_RUNTIME_DIR"])

# Kernels and terminals inherit these. So does the git that JupyterLab's own Git panel runs.
os.environ |= {"GIT_CONFIG_SYSTEM": str(LOGIN / "gitconfig")} | seat.given()


class FilesAndLinks(AuthenticatedFileHandler):  # type: ignore[misc]
    """This handler serves /files/ through links too, such as the home's link to the tasks. That
    reveals nothing, since a kernel could read the same files.

    A picture that a translation's folder lacks is taken from the folder of the official statement.
    """

    def validate_absolute_path(self, root: str, absolute_path: str) -> str:
        if not Path(absolute_path).is_relative_to(root):
            raise HTTPError(403)
        others = statements.stand_ins(str(Path(absolute_path).relative_to(root)))
        paths = (absolute_path, *(str(Path(root, each)) for each in others))
        found = next(filter(os.path.lexists, paths), absolute_path)
        return str(super().validate_absolute_path("/", found))


class Checkpoints(AsyncFileCheckpoints):  # type: ignore[misc]
    """Checkpoints that can be listed in a full home. Jupyter's own class makes a folder just to
    look into it, which fails there.
    """

    async def list_checkpoints(self, path: str) -> list[dict[str, Any]]:
        folder = (HOME / path.strip("/")).parent / self.checkpoint_dir
        return list(await super().list_checkpoints(path)) if folder.is_dir() else []


class WholeSaves(AsyncLargeFileManager):  # type: ignore[misc]
    @contextmanager
    def atomic_writing(self, path: str, **how: Any) -> Iterator[IO[Any]]:
        with self.perm_to_403(path), seat_files.replacing(path, **how) as file:
            yield file
        seat_files.saved_at = time.time()

    def mark_trusted_cells(self, nb: Any, path: str = "") -> None:
        """Sign a notebook as it is opened, where Jupyter's own save would have signed it."""
        with suppress(OSError):
            if seat_files.stamp((HOME / path.strip("/")).stat()) in seat_notebooks.trusted:
                self.notary.sign(nb)
        super().mark_trusted_cells(nb, path)


with suppress(OSError):  # A restart undoes `chmod 0 ~`.
    if (mode := HOME.stat().st_mode) & 0o700 != 0o700:  # Any chmod would count as a late change.
        HOME.chmod(mode | 0o700)
    os.chdir(HOME)

c = globals()["c"]

c.ServerApp.ip = "0.0.0.0"
c.ServerApp.port = int(os.environ["JUPYTER_PORT"])
c.ServerApp.port_retries = 0
c.ServerApp.root_dir = str(HOME)
c.ServerApp.contents_manager_class = WholeSaves
c.ContentsManager.files_handler_class = FilesAndLinks
c.ContentsManager.checkpoints_class = Checkpoints
c.ServerApp.kernel_spec_manager_class = seat_kernels.KernelsAtHome
c.ServerApp.kernel_manager_class = seat_kernels.KernelsByFolder
c.ServerApp.terminado_settings = {"shell_command": [sys.executable, seat.__file__, "bash", "-l"]}
c.LabApp.open_browser = c.ServerApp.open_browser = False

# The gate logs contestants in, and adds this to each request that it lets through.
c.IdentityProvider.token = (LOGIN / "token").read_text()
c.IdentityProvider.cookie_options = {"secure": True, "samesite": "Lax"}
c.PasswordIdentityProvider.allow_password_change = False
c.ServerApp.trust_xheaders = True

c.ServerApp.jpserver_extensions = {"seat_link": True, "seat_isolation": True}
# Other interfaces that the image may have would show no clock, and save nothing at the deadline.
c.ServerApp.jpserver_extensions |= {"notebook": False, "nbclassic": False}
c.LabApp.expose_app_in_browser = True  # The clock saves before a deadline.

# Nothing ends a contestant's work but the contestant and the deadline.
c.MappingKernelManager.cull_idle_timeout = 0
c.TerminalManager.cull_inactive_timeout = 0
c.ServerApp.shutdown_no_activity_timeout = 0
c.ServerApp.quit_button = False

# Deleting frees space at once, and nothing else needs any: a seat starts with its home full.
c.FileContentsManager.delete_to_trash = False
c.FileContentsManager.always_delete_dir = True
c.ContentsManager.allow_hidden = True
c.NotebookNotary.db_file = ":memory:"
c.LabApp.user_settings_dir = str(RUNTIME / "settings")
c.LabApp.workspaces_dir = str(RUNTIME / "workspaces")
c.LanguageServerManager.virtual_documents_dir = str(RUNTIME / "virtual-documents")

# There is no internet to ask.
c.LabApp.extension_manager = "readonly"
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
