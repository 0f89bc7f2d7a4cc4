"""Finding what counts in the frozen home of someone who handed in nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from olympiad.marshal.clock.model.orders import ResetHomes
from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.hand_ins import hand_in_files
from olympiad.marshal.grading.model.jury_entries import Finding, HomeExamined
from olympiad.marshal.grading.model.standings import terms
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history import freeze
from olympiad.marshal.history.model.differences import differences
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS, File, Snapshot, changed_at
from olympiad.marshal.journal.model.entries import Login
from olympiad.marshal.storage import share
from olympiad.marshal.storage.homes import Unreadable
from olympiad.marshal.tasks.model.starters import fingerprint
from olympiad.marshal.tasks.model.task_rules import TaskRules, hash_of_files

_DECLINED = {
    "hand-in missing": (Finding.INCOMPLETE, "it lacks {}"),
    "hand-in too large": (Finding.TOO_LARGE, "its files are larger than {}"),
    "hand-in too many": (Finding.TOO_MANY, "it has more than {} files"),
    "hand-in odd name": (Finding.ODD_NAME, "it has a file called {}"),
}


class NoHandIn(Exception):
    """A frozen home gave no hand-in."""

    def __init__(self, found: Finding, detail: str | None = None) -> None:
        super().__init__(detail or found)
        self.found, self.detail = found, detail


@dataclass
class FrozenHome:
    """One entrant's home, as it was at their deadline in one round."""

    book: Book
    state: State
    started: StartedRound
    home: str
    has_logged_in: bool = True

    def examine(self, rules: TaskRules) -> None:
        """Journal what it holds for a task, and hand that in if it is their own work."""
        book, deadline = self.book, self.started.deadline(self.home)
        before = book.findings.get((rules.key, self.home), {})
        is_known = before.get("terms") == terms(rules, deadline) and before["found"] != Finding.LOST
        if is_known or book.made(rules.key, self.home):
            return
        finding = partial(HomeExamined, **self._about(rules), terms=terms(rules, deadline))
        try:
            book.write(finding(found=Finding.WORK, hand_in=self._hand_in(rules, by_the_jury=False)))
        except NoHandIn as why:
            book.write(finding(found=why.found, detail=why.detail))

    def hand_in_for_the_jury(self, rules: TaskRules) -> str:
        """Hand in whatever it holds, even over the task's `size`. Returns the hand-in's id."""
        try:
            whole = replace(rules, size=share.place_at(self.home, self.state).disk)
            return self._hand_in(whole, by_the_jury=True)
        except NoHandIn as why:
            told = f"the frozen home has no hand-in of {rules.name}: {why}"
            raise Declined("no frozen hand-in", told, task=rules.name) from None

    def _hand_in(self, rules: TaskRules, *, by_the_jury: bool) -> str:
        try:
            files = self._files(rules)
            if not by_the_jury:
                self._require_all_kept(rules)
                self._require_own_work(files)
            return self._store(rules, files)
        except Declined as why:
            found, words = _DECLINED.get(why.args[0], (Finding.LOST, f"{why.args[0]}: {{}}"))
            raise NoHandIn(found, words.format(why)) from None
        except (FileNotFoundError, Refused, Unreadable) as error:
            raise NoHandIn(Finding.LOST, f"the share does not have it: {error}") from None

    def _files(self, rules: TaskRules) -> dict[str, File]:
        start, every = f"{rules.name}/", self._work.files
        files = {path.removeprefix(start): every[path] for path in every if path.startswith(start)}
        return {path: files[path] for path in rules.select(files)}

    def _require_all_kept(self, rules: TaskRules) -> None:
        """Raise if the hall lost a file that would be handed in, or a folder that may hold one."""
        for path, words, is_loss in differences(self._work):
            folders = (f"{rules.name}/{each}/" for each in rules.submit)
            holds_one = any(each.startswith(f"{path}/".lstrip("/")) for each in folders)
            top, _, inside = path.partition("/")
            if is_loss and (holds_one or (top == rules.name and rules.select([inside]))):
                raise NoHandIn(Finding.LOST, f"{path or 'the home'}: {words}")

    def _require_own_work(self, files: Mapping[str, File]) -> None:
        """Raise if every file is a starter, or was left by an earlier round."""
        start = self.started.start + share.store_of(self.home).skew() - GRACE_SECONDS
        recent = {path: file for path, file in files.items() if changed_at(file) >= start}
        for path, file in recent.items():
            with share.open_content(self.home, file) as content:
                if fingerprint(path, content) not in self.book.rounds[self.started.name].starters:
                    return
        if not self.has_logged_in:
            raise NoHandIn(Finding.ABSENT)
        raise NoHandIn(Finding.STARTER if recent else Finding.NOTHING)

    def _store(self, rules: TaskRules, files: Mapping[str, File]) -> str:
        """Store the files as a hand-in, and return its id.

        If the same files were stored before, that hand-in is used again, so it is not graded a
        second time.
        """
        sources = {p: partial(share.open_content, self.home, file) for p, file in files.items()}
        hand_in_files.require_complete(rules, sources)
        sha256 = hash_of_files({path: file["sha256"] for path, file in files.items()})
        for each in self.book.from_frozen_home(rules.key, self.home):
            if each.receipt.sha256 == sha256 and each.receipt.size <= rules.size:
                return each.id
        id, seat = (
            hand_in_files.hand_in_id(rules.key, self.home, sha256),
            self._about(rules)["seat"],
        )
        kept = hand_in_files.store_files(id, rules, sources)
        if kept[0] != sha256:
            raise NoHandIn(Finding.LOST, "its files are damaged on the share")
        receipt = hand_in_files.receipt_entry(rules, seat, self.home, 0, *kept)
        self.book.write(receipt, id, self.started.deadline(self.home))
        return id

    def _about(self, rules: TaskRules) -> dict[str, str]:
        seat = self.book.rounds[self.started.name].seats[self.home]
        return {"seat": seat, "home": self.home, "round": rules.round, "task": rules.name}

    @cached_property
    def _work(self) -> Snapshot:
        seat = self.book.rounds[self.started.name].seats[self.home]
        return freeze.frozen(self.state, seat, self.started, self.home)["work"]


def homes_logged_in(book: Book, state: State, started: StartedRound) -> set[str]:
    """The homes that came to a round. A login lasts until a reset, so an earlier one may count."""
    resets = (order["at"] for order in state.orders if ResetHomes.matches(order))
    since = max((at for at in resets if at <= started.start), default=0)
    logins = book.journal.of_kinds(Login.kind)
    return {each["home"] for each in logins if since <= each["at"] < started.deadline(each["home"])}
