from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import (
    Cwd,
    Json,
    Reason,
    Stack,
    chosen_cluster,
    chosen_workspace,
    print_json,
)


def reissue(
    login: Annotated[str, typer.Argument(help="The login, as `olympiad:staff` names it.")],
    reason: Reason = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """Give one of the staff's logins a new password, and log it out of every browser."""
    import asyncio

    from olympiad.staff.rounds import staff

    plan, access = chosen_cluster(cwd, stack)
    login, keys = login.lower(), chosen_workspace(cwd, stack).keyring().logins
    password = asyncio.run(staff.reissue(access, plan.event, login, keys, reason))
    if as_json:
        print_json({"login": login, "password": password})
    else:
        typer.echo(f"The password of {login} is now {password}")
