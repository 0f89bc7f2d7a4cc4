"""The event that a command is about, which the options --cwd and --stack choose."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING

from olympiad.cli.options import Cwd, Stack, warn

if TYPE_CHECKING:
    from olympiad.cluster.deployed_hall import Hall
    from olympiad.cluster.kube import Access
    from olympiad.config.people.seating import Person
    from olympiad.config.plan.seat_plan import Plan
    from olympiad.config.stack.event import Event
    from olympiad.deploy.engine.workspace import Workspace
    from olympiad.staff.push.send import Materials


@dataclass(frozen=True)
class EventFolder:
    """An event's folder and one of its stacks. Each method reads the files again."""

    path: Path
    stack: str | None

    @property
    def stack_file(self) -> Path:
        from olympiad.config.stack.stackfile import find_stack_file

        return find_stack_file(self.path, self.stack)

    def plan(self) -> "Plan":
        """The plan of the stack file as it is now, which may not be what is deployed."""
        from olympiad.config.stack.stackfile import read_plan

        return read_plan(self.stack_file)

    def workspace(self, environment: dict[str, str] | None = None) -> "Workspace":
        from olympiad.deploy.engine.workspace import Workspace

        return Workspace(self.stack_file, environment)

    def hall(self) -> "Hall":
        from olympiad.cluster.deployed_hall import find_hall

        return find_hall(self.stack_file, lambda: self.workspace().kubeconfig())

    def cluster(self) -> "tuple[Plan, Access]":
        """The deployed plan and its cluster. It warns if the stack file or the roster differs."""
        hall = self.hall()
        warn(*hall.warnings)
        return hall.plan, hall.access

    def people(self) -> "dict[str, Person]":
        """Everyone who was ever on the roster, by home."""
        from olympiad.config.people.seating_file import SeatingFile
        from olympiad.config.stack.stackfile import stack_name

        return SeatingFile.of(self.stack_file.parent, stack_name(self.stack_file)).people()

    def materials(self, event: "Event") -> "Materials":
        from olympiad.staff.push.send import Materials

        return Materials(event, self.stack_file.absolute())


def with_folder_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer must see it: with --stack and --cwd in place of `event_folder`."""
    own = dict(inspect.signature(command).parameters)
    if not own.pop("event_folder", None):
        return command

    def options(*, stack: Stack = None, cwd: Cwd = Path()) -> None: ...

    @wraps(command)
    def run(stack: str | None, cwd: Path, **arguments: object) -> None:
        command(event_folder=EventFolder(cwd, stack), **arguments)

    parameters = [*own.values(), *inspect.signature(options).parameters.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | options.__annotations__
    return run
