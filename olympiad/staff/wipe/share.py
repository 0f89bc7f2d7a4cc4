"""Emptying the share from inside the cluster. That works even on a share whose server we cannot log
in to.
"""

from collections.abc import Iterable
from pathlib import Path

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.errors import file_errors
from olympiad.marshal.journal.model.entries import Wiped
from olympiad.marshal.recovery.model.requests import IsRetired, Wipe


async def keep_the_journal(access: Access, file: Path, reason: str) -> bool:
    """Save the whole journal, since no collection has its later entries, such as grading and
    appeals.

    The result is False if an interrupted wipe has already removed the journal.
    """
    if await marshal.ask(access, IsRetired()):
        return False
    await marshal.record_action(access, Wiped(reason=reason))
    journal = await marshal.read_journal(access)
    with file_errors(f"cannot write {file}, so nothing was wiped"):
        file.touch(mode=0o600, exist_ok=False)
        file.write_bytes(journal)
    return True


async def empty_the_share(access: Access, homes: Iterable[str]) -> list[str]:
    return await marshal.ask(access, Wipe(former=list(homes)))
