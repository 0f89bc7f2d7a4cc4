"""The requests by which exchanges are kept on the share, and read from it."""

from olympiad.marshal.api.model.request import Download, HeavyRequest, Request
from olympiad.marshal.assistant.model.account import Account
from olympiad.marshal.assistant.model.exchange import Exchange


class KeepExchanges(Request[None]):
    """Add exchanges to the share. Sending one twice does no harm."""

    exchanges: list[Exchange]


class ReadAccount(HeavyRequest[Account]):
    round: str
    home: str


class ReadExchanges(Download):
    """The lines of those homes' exchanges in a round, one home after the other."""

    round: str
    homes: list[str]
