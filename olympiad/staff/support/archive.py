"""Writing the support archive. It holds whatever could be read, and lists what could not."""

import asyncio
import zipfile
from collections.abc import Callable
from pathlib import Path

from olympiad.cluster.kube import Access
from olympiad.config.plan.seat_plan import Plan
from olympiad.errors import OlympiadError, file_errors
from olympiad.staff.support import gather


def write_archive(
    path: Path, plan: Plan, reach: Callable[[], Access], examine: Callable[[], str]
) -> list[str]:
    """Write the archive, and return what could not be put into it. `examine` gives the doctor's
    findings.
    """
    files, lacks = gather.of_this_machine(plan), []

    async def add_the_cluster(access: Access) -> None:
        async for name, text in gather.of_the_cluster(plan, access):
            files[name] = text

    parts: dict[str, Callable[[], None]] = {
        "the hosts": lambda: files.update({"doctor.json": examine()} if plan.event.logins else {}),
        "the cluster": lambda: asyncio.run(add_the_cluster(reach())),
    }
    for what, add in parts.items():
        try:
            add()
        except OlympiadError as error:
            lacks.append(f"{what}: {error}")
    files |= {"lacks.txt": "\n".join([*lacks, ""])} if lacks else {}
    with (
        file_errors(f"cannot write {path}"),
        zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, text in files.items():
            archive.writestr(name, gather.scrubbed(text))
    return lacks
