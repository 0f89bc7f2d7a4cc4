"""What the lab needs of this machine. Imports only the standard library, so it can run first."""

import os
import platform
import shutil
import sys

INSTEAD = """\
Without the lab you can still:
  see the reference event    bin/olympiad plan; bin/olympiad render out
  preview it with Pulumi     docs/your-cluster.md#preview
  run the unit tests         bin/test -m "not lab"
  use a cluster of your own  docs/your-cluster.md"""


def obstacle() -> str | None:
    """Why the lab cannot run here, if it cannot."""
    if platform.system() != "Linux" or platform.machine() != "x86_64":
        return f"the lab needs Linux on x86-64; this is {platform.system()} on {platform.machine()}"
    if not shutil.which("apt-get"):
        return "the lab needs Debian or Ubuntu, whose packages it unpacks"
    if os.geteuid() != 0:
        return "the lab needs root to run Kubernetes; put `sudo` before the command"
    return None


def memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


if __name__ == "__main__" and (reason := obstacle()):
    sys.exit(f"olympiad: {reason}.\n\n{INSTEAD}")
