"""Emptying the share from inside the cluster, which works whoever's it is."""

from collections.abc import Iterable
from pathlib import Path

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.errors import BadInput
from olympiad.marshal.journal.model.entries import Wiped


async def keep_the_journal(access: Access, file: Path, reason: str) -> bool:
    """No collection has what came after it, such as the grading and the appeals.

    False if a wipe that was cut short has removed it already.
    """
    if await marshal.ask_steward(access, "is_retired"):
        return False
    await marshal.record_action(access, Wiped(reason=reason))
    text = await marshal.ask_steward(access, "read_journal")
    try:
        file.touch(mode=0o600, exist_ok=False)
        with file.open("w", encoding="utf-8", errors="surrogateescape", newline="") as stream:
            stream.write(text)
    except OSError as error:
        raise BadInput(f"cannot write {file}, so nothing was wiped: {error.strerror}") from None
    return True


async def empty_the_share(access: Access, homes: Iterable[str]) -> list[str]:
    return list(await marshal.ask_steward(access, "wipe", former=list(homes)))
