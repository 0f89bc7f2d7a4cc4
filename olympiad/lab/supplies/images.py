"""The lab's images. No registry is needed: they are put together from packages."""

from importlib.resources import files
from pathlib import Path

from olympiad.deploy.downloads import conda
from olympiad.deploy.downloads.cache import Item
from olympiad.lab.commands import run
from olympiad.lab.supplies import debian, pins
from olympiad.lab.supplies.archive import write_image

SEAT_IMAGE = "lab.invalid/seat:1"
"""The lab's image for seats. Like Jupyter's own, it has the user jovyan, conda in /opt/conda, and
tini as its entry point.
"""
MARSHAL_IMAGE = "lab.invalid/python:1"
"""The lab's image for the marshal. Like Python's slim image, it has a shell, and Python with no
packages.
"""
_PREFIX = "/opt/conda"


def store(folder: Path, cluster: Item, node: Item, scratch: Path) -> None:
    """Build all the images into one containerd store, from which every worker starts."""
    root = scratch / "root"
    root.mkdir(parents=True)
    _base(root)
    _seat(scratch, root)
    _marshal(scratch, root)
    _system(scratch, root, cluster.wait())
    fill_store(folder, list(scratch.glob("*.tar")), node.wait())


def fill_store(folder: Path, archives: list[Path], node_programs: Path) -> None:
    alone = ("unshare", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc")
    script = str(files(__package__) / "import-images.sh")
    run(*alone, "bash", script, folder, *archives, env=debian.environment(node_programs))


def _base(root: Path) -> None:
    debian.unpack(pins.IMAGE_PACKAGES, root)
    for applet in run(root / "bin/busybox", "--list").split():
        if not (link := root / "bin" / applet).exists():
            link.symlink_to("busybox")
    (root / "bin/bash").symlink_to(f"{_PREFIX}/bin/bash")
    (root / "etc/passwd").write_text(
        "root:x:0:0::/root:/bin/sh\njovyan:x:1000:100::/home/jovyan:/bin/bash\n"
    )
    (root / "etc/group").write_text("root:x:0:\nusers:x:100:\n")


def _seat(folder: Path, root: Path) -> None:
    prefix = folder / "conda"
    conda.install(pins.SEAT, prefix, folder, runs_at=_PREFIX)
    # The root is read-only in a seat, so Python would compile everything at every start.
    compile_all = "import compileall, sys; compileall.compile_dir(sys.argv[1], quiet=2, workers=0)"
    run(prefix / "bin/python", "-I", "-c", compile_all, prefix / "lib")
    environment = [
        f"PATH={_PREFIX}/bin:/usr/bin",
        f"TZDIR={_PREFIX}/share/zoneinfo",
        "HOME=/home/jovyan",
        "LANG=C.UTF-8",
        "SHELL=/bin/bash",
    ]
    config = {"User": "1000", "Env": environment, "Entrypoint": ["tini", "-g", "--"]}
    write_image(folder / "seat.tar", SEAT_IMAGE, {".": root, _PREFIX: prefix}, config)


def _marshal(folder: Path, root: Path) -> None:
    conda.install(pins.MARSHAL, prefix := folder / "python", folder, runs_at=_PREFIX)
    config = {"Env": [f"PATH={_PREFIX}/bin:/usr/bin"]}
    write_image(folder / "python.tar", MARSHAL_IMAGE, {".": root, _PREFIX: prefix}, config)


def _system(folder: Path, root: Path, programs: Path) -> None:
    pause = {"Entrypoint": ["/sleep", "2147483647"]}
    write_image(folder / "pause.tar", "lab.invalid/pause:1", {"sleep": root / "bin/busybox"}, pause)
    servers = {f"usr/bin/{name}": programs / "bin" / name for name in ("coredns", "traefik")}
    config = {"Env": ["PATH=/usr/bin"]}
    write_image(folder / "system.tar", "lab.invalid/system:1", {".": root, **servers}, config)
