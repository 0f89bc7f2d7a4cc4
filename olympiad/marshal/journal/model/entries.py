"""The kinds of journal entry, but for orders and grading. To add one, add a class here."""

from olympiad.marshal.journal.model.typed_entry import StaffAction, TypedEntry, kinds_among


class AboutSeat(TypedEntry):
    seat: str
    home: str


class AtTheGate(AboutSeat):
    repeats = True
    address: str


class AboutWorker(TypedEntry):
    worker: str


class Availability(TypedEntry):
    seat: str | None = None
    """A seat's id, `gate` for all the gates together, or `share`."""
    home: str | None = None


class Opening(TypedEntry):
    kind = "journal"
    sentence = "The journal began"
    version: int


class TasksReleased(TypedEntry):
    kind = "tasks"
    sentence = "Tasks released"
    round: str


class TasksCorrected(StaffAction):
    kind = "correction"
    sentence = "Tasks corrected: {files}"
    round: str
    files: str


class MaterialsPushed(StaffAction):
    kind = "push"
    sentence = "Files pushed to the share: {what}"
    what: str


class Login(AtTheGate):
    kind = "login"
    sentence = "Logged in from {address}"


class StaffLogin(AtTheGate):
    kind = "check"
    sentence = "Checked by the staff"


class WrongPassword(AtTheGate):
    kind = "wrong password"
    sentence = "Wrong password from {address}"


class WrongLocation(AtTheGate):
    kind = "wrong desk"
    sentence = "Right password from the wrong location, {address}"


class TwoBrowsers(AboutSeat):
    kind = "two browsers"
    sentence = "In use in several browsers at once, from {address}"
    addresses: list[str]


class DeskLogin(StaffAction):
    kind = "desk login"
    sentence = "Logged in at the desk from {address}"
    address: str


class Announcement(StaffAction):
    kind = "announcement"
    sentence = "Announced: {text}"
    text: str
    seat: str | None = None
    """None for everyone."""
    home: str | None = None
    number: int | None = None
    """What the staff call it. The first two releases did not number announcements."""
    request: str | None = None
    """The id that its sender gave it, by which a repeat is known."""
    versions: dict[str, str] | None = None
    """The same in other languages, by their codes."""


class Withdrawal(StaffAction):
    kind = "withdrawal"
    sentence = "Announcement withdrawn: {text}"
    announcement: str
    """The id of the announcement's entry, whose `text`, `seat` and `home` are repeated here."""
    text: str
    seat: str | None = None
    home: str | None = None


class Question(AboutSeat):
    kind = "question"
    sentence = "Question {ticket}: {text}"
    ticket: str
    text: str
    task: str | None = None
    language: str | None = None
    """The code of the asker's language."""


class Call(AboutSeat):
    kind = "call"
    sentence = "Call {ticket}: {why}"
    ticket: str
    why: str
    language: str | None = None


class Claim(AboutSeat, StaffAction):
    kind = "claim"
    sentence = "{ticket} taken"
    ticket: str


class Answer(StaffAction):
    kind = "answer"
    sentence = "Answer to {ticket}: {text}"
    ticket: str
    text: str
    stock: str | None = None
    seat: str | None = None
    home: str | None = None
    to_all: bool | None = None
    """Whether the answer goes to everyone. It then has no seat, but has `question` and `task`."""
    question: str | None = None
    task: str | None = None
    corrects: bool | None = None
    """Whether it replaces the ticket's earlier answers."""


class Down(Availability):
    kind = "down"
    sentence = "Went down: {why}"
    why: str


class Up(Availability):
    kind = "up"
    sentence = "Came back"
    pod: str | None = None
    """The uid of the pod that was seen to be ready."""


class Crash(AboutSeat):
    kind = "restart"
    sentence = "Its server restarted: {why}"
    why: str


class MemoryKill(AboutSeat):
    kind = "memory"
    sentence = "A process was killed for lack of memory"


class Proposal(AboutSeat):
    kind = "proposal"
    sentence = "Extra time proposed: {span}"
    round: str
    lost: float
    seconds: float


class NoSnapshot(AboutSeat):
    kind = "no snapshot"
    sentence = "Its home could not be snapshotted: {why}"
    why: str


class HomeExposed(AboutSeat):
    kind = "home exposed"
    sentence = "It moved, and its old worker could still write to {why}"
    why: str


class OnExtraSlice(AboutSeat):
    kind = "extra slice"
    sentence = "Began to run on an extra slice, {profile}, at {speed}"
    profile: str
    speed: str


class OffExtraSlice(AboutSeat):
    kind = "extra slice left"
    sentence = "Left the extra slice, after {span} at {speed}"
    seconds: float
    speed: str


class FileRestored(AboutSeat, StaffAction):
    kind = "restore"
    sentence = "Version {version} of {path} restored"
    looks_back = True
    path: str
    version: str
    copy: str | None = None
    sha256: str | None = None


class SeatRestart(AboutSeat, StaffAction):
    kind = "seat restart"
    sentence = "Restarted by the staff"


class SeatReset(AboutSeat, StaffAction):
    kind = "seat reset"
    sentence = "Reset by the staff"


class WorkerLost(AboutWorker):
    kind = "worker lost"
    sentence = "{worker} was lost"


class WorkerBack(AboutWorker):
    kind = "worker back"
    sentence = "{worker} came back"


class WorkerEvacuated(AboutWorker, StaffAction):
    kind = "worker evacuated"
    sentence = "{worker} evacuated"


class WorkerAdmitted(AboutWorker, StaffAction):
    kind = "worker admitted"
    sentence = "{worker} may take seats again"


class NetworkOpen(Availability, AboutWorker):
    kind = "network open"
    sentence = "NetworkPolicy was found not to be enforced on {worker}"


class NetworkClosed(Availability, AboutWorker):
    kind = "network closed"
    sentence = "NetworkPolicy is enforced again on {worker}"


class Override(StaffAction):
    kind = "override"
    sentence = "Deployed in mid-round, disturbing {what}"
    what: str


class BackupRestored(StaffAction):
    kind = "backup restore"
    sentence = "The share was lost. Work came back from the second copy, as of {since}"
    since: float


class Wiped(StaffAction):
    kind = "wipe"
    sentence = "The event was wiped from the hosts"


KINDS = kinds_among(globals().values(), TypedEntry)
