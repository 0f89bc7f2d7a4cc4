"""Runs npm with the pinned Node.js and the packages of package-lock.json, fetched the first time.

usage: python -m tests.pages.node run check | run format | test
"""

import os
import subprocess
import sys
from pathlib import Path

from olympiad.deploy.downloads import conda

NODE = "nodejs==24.16.0"
CHECKOUT = Path(__file__).parents[2]


def npm(*arguments, **options):
    programs = conda.installed("nodejs", "Node.js", [NODE]) / "bin"
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    where = {"cwd": CHECKOUT, "env": environment}
    lock, installed = CHECKOUT / "package-lock.json", CHECKOUT / "node_modules/installed.json"
    if not installed.exists() or installed.read_bytes() != lock.read_bytes():
        subprocess.run(["npm", "ci"], check=True, **where)
        installed.write_bytes(lock.read_bytes())
        if (owner := CHECKOUT.stat()).st_uid != os.geteuid():  # Under sudo, it stays its owner's.
            ids = f"{owner.st_uid}:{owner.st_gid}"
            subprocess.run(["chown", "-R", ids, installed.parent], check=True)
    return subprocess.run(["npm", *arguments], **where, **options)


if __name__ == "__main__":
    sys.exit(npm(*sys.argv[1:]).returncode)
