"""What one seat has asked in one round: the messages that it has used, and its chat."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil

from olympiad.marshal.assistant.model.exchange import Ending, Exchange, Message
from olympiad.marshal.assistant.model.settings import Limits

SHOWN = 30
"""So many of the chat's latest exchanges are shown again when its page is loaded."""
REMEMBERED = 12_000
"""The model is given at most so many characters of a conversation's earlier exchanges."""


@dataclass
class Account:
    used: dict[str, float] = field(default_factory=dict)
    """When each message that counts was sent, by the id of its exchange."""
    chat: list[Exchange] = field(default_factory=list)

    def add(self, exchanges: Iterable[Exchange]) -> "Account":
        """Note these exchanges. One that is known already changes nothing."""
        chat = {each.id: each for each in self.chat}
        for each in exchanges:
            if each.ending is not Ending.FAILED:
                self.used[each.id] = each.at
                chat |= {each.id: each} if each.is_chat else {}
        self.chat = sorted(chat.values(), key=lambda each: each.at)[-SHOWN:]
        return self

    def left(self, limits: Limits, now: float) -> int:
        return max(0, limits.messages - len(self._counting(limits, now)))

    def wait(self, limits: Limits, now: float) -> int:
        """In how many seconds the seat has one message more than now, or 0 if it has them all."""
        if not (counting := self._counting(limits, now)[-limits.messages :]):
            return 0
        return ceil(counting[0] + limits.seconds - now)

    def conversation(self) -> list[Message]:
        """The end of the chat's latest conversation, as the model is given it."""
        messages, room = list[Message](), REMEMBERED
        for each in reversed(self.chat):
            pair = [*each.messages, Message("assistant", each.reply)]
            if (room := room - sum(len(message.content) for message in pair)) < 0:
                break
            messages[:0] = pair
            if not each.continues:
                break
        return messages

    def _counting(self, limits: Limits, now: float) -> list[float]:
        return sorted(at for at in self.used.values() if at > now - limits.seconds)
