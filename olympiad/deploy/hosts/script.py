"""A shell script with its values, ready to be sent to a host."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from importlib.resources import files
from importlib.resources.abc import Traversable
from shlex import join, quote

from olympiad.config.stack.sections.ssh import Ssh

Value = str | int | Sequence[str] | Mapping[str, str]


@dataclass(frozen=True)
class Script:
    source: Traversable
    host: str
    values: Mapping[str, Value] = field(repr=False)
    libraries: Sequence[str] = ()
    """The files beside this module whose functions it uses, apart from common.sh."""

    @property
    def text(self) -> str:
        """The script with its values. It is sent on standard input, so that its secrets show in no
        process list and no error.
        """
        values = {"host": self.host, **self.values}
        parts = [_assignment(name, value) for name, value in values.items()]
        parts += [
            (files(__package__) / name).read_text() for name in ("common.sh", *self.libraries)
        ]
        parts.append(self.source.read_text())
        # With the braces, the shell runs nothing until the whole script has arrived, and no command
        # in it can read the rest of the script as its input.
        return "{\n" + "\n".join(parts) + "} </dev/null\n"


def as_root(ssh: Ssh, deadline: timedelta) -> str:
    """The command that runs a script's text."""
    sudo = "" if ssh.user == "root" else "sudo -n "
    return f"{sudo}timeout --kill-after=20 {max(1, deadline.total_seconds()):.0f} bash -s"


def _assignment(name: str, value: Value) -> str:
    match value:
        case str() | int():
            return f"{name}={quote(str(value))}"
        case Mapping():
            pairs = "".join(f"\n  [{quote(key)}]={quote(text)}" for key, text in value.items())
            return f"declare -A {name}=({pairs}\n)"
    return f"{name}=({join(value)})"
