"""How old the second copy is."""

from dataclasses import dataclass

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.plan.seat_plan import Plan
from olympiad.errors import OlympiadError
from olympiad.marshal.recovery.model.requests import ReadBackupStatus
from olympiad.prose import printable

PROMISED_SECONDS = 120


@dataclass(frozen=True)
class CopyStatus:
    host: str
    age: float | None
    """The copy's age in seconds, or None if there is no copy or the steward cannot be asked."""
    trouble: str | None

    @property
    def is_stale(self) -> bool:
        return self.age is None or self.age > PROMISED_SECONDS or bool(self.trouble)

    @property
    def line(self) -> str:
        if self.age is None:
            return f"Second copy on {self.host}: {self.trouble or 'none yet'}"
        age = f"{self.age:.0f} s" if self.age <= PROMISED_SECONDS else f"{self.age / 60:.0f} min"
        return f"Second copy on {self.host}: {age} old" + f"; {self.trouble}" * bool(self.trouble)


async def copy_status(access: Access, plan: Plan) -> CopyStatus | None:
    """The second copy's age. None if the event has none."""
    if not (backup := plan.event.second_copy):
        return None
    try:
        told = await marshal.ask(access, ReadBackupStatus(), seconds=5)
    except OlympiadError:
        return CopyStatus(backup.host, None, "its age is unknown, as the steward does not answer")
    return CopyStatus(backup.host, told.age, printable(told.trouble) or None)
