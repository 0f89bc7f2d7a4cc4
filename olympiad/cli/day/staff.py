from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Reason, print_json


def reissue(
    event_folder: EventFolder,
    login: Annotated[str, typer.Argument(help="The login, as `olympiad:staff` names it.")],
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Give one of the staff's logins a new password, and log it out of every browser."""
    import asyncio

    from olympiad.staff.rounds import staff

    plan, access = event_folder.cluster()
    login, keys = login.lower(), event_folder.workspace().keyring().logins
    password = asyncio.run(staff.reissue(access, plan.event, login, keys, reason))
    if as_json:
        print_json({"login": login, "password": password})
    else:
        typer.echo(f"The password of {login} is now {password}")
