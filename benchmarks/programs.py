"""The programs of this machine that a benchmark needs, and an SSH server to compare with."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

_PACKAGES = {
    "mkfs.xfs": "xfsprogs",
    "rsync": "rsync",
    "ssh": "openssh-client",
    "sshd": "openssh-server",
}
"""The Debian package of each program that a machine may lack."""


def require(*programs: str, root: bool = False) -> None:
    """End the benchmark with advice, before it does any work, if it cannot run on this machine."""
    if missing := [each for each in programs if not _find(each)]:
        packages = " ".join(_PACKAGES[each] for each in missing)
        sys.exit(f"this benchmark needs {', '.join(missing)}; run `apt-get install {packages}`")
    if root and os.geteuid():
        sys.exit("this benchmark needs root; put `sudo` before the command")


@contextmanager
def sshd() -> Iterator[str]:
    """Run an SSH server on the loopback, and give the `ssh` command that logs in to it.

    The command lacks only the host, which is 127.0.0.1. Both ends have OpenSSH's own defaults.
    """
    require("ssh", "sshd", root=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    Path("/run/sshd").mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        key = f"{folder}/key"
        subprocess.run(["ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", key], check=True)
        options = (f"AuthorizedKeysFile={key}.pub", "StrictModes=no", "ListenAddress=127.0.0.1")
        command = [_find("sshd"), "-De", "-f", "/dev/null", "-p", str(port), "-h", key]
        command += [f"-o{each}" for each in (*options, "PidFile=none", "LogLevel=FATAL")]
        with subprocess.Popen(command) as server:
            try:
                _await_listening(server, port)
                trust = f"-o StrictHostKeyChecking=no -o UserKnownHostsFile={folder}/known"
                yield f"ssh -q -F /dev/null -p {port} -i {key} {trust}"
            finally:
                server.terminate()


def _await_listening(server: subprocess.Popen[bytes], port: int) -> None:
    while server.poll() is None:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    sys.exit("sshd did not start")


def _find(program: str) -> str:
    return shutil.which(program, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin") or ""
