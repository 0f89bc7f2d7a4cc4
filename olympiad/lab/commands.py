"""Running the programs that the lab is made with."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from olympiad.errors import OlympiadError


def run(
    *command: str | Path,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    stdin: str = "",
) -> str:
    """Run a program, and return its output. A failure carries the last of what it said."""
    done = subprocess.run(
        command, env=env, cwd=cwd, input=stdin, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        name = Path(command[0]).name
        raise OlympiadError(f"{name} failed:\n{tail(done.stdout + done.stderr)}")
    return done.stdout


def tail(text: str, lines: int = 15) -> str:
    return "\n".join(f"  {line}" for line in text.strip().splitlines()[-lines:])
