"""A seat's account, and the files that exchanges are kept in."""

from dataclasses import replace

import pytest

from olympiad.marshal.assistant import exchange_files
from olympiad.marshal.assistant.model.account import REMEMBERED, Account
from olympiad.marshal.assistant.model.exchange import Ending, Exchange, Message
from olympiad.marshal.assistant.model.requests import KeepExchanges, ReadAccount
from olympiad.marshal.assistant.model.settings import Limits
from olympiad.marshal.errors import Refused
from olympiad.marshal.storage import share

TWO = Limits(messages=2, seconds=3600, prompt=100, reply=100)


def made(at, text="text", home="home-1", round="day-1", **more):
    said = (Message("user", text),), "reply", Ending.WHOLE
    return replace(Exchange(f"id-{home}-{at}", home, round, at, *said, is_chat=True), **more)


def test_each_message_comes_back_one_period_after_it_was_sent():
    account = Account().add([made(0), made(600), made(700, ending=Ending.FAILED)])
    assert [
        (account.left(TWO, now), account.wait(TWO, now)) for now in (900, 3599, 3600, 4200)
    ] == [
        (0, 2700),
        (0, 1),
        (1, 600),
        (2, 0),
    ]


def test_after_a_limit_is_lowered_the_wait_is_for_the_first_usable_message():
    account = Account().add(made(at) for at in (0, 100, 200, 300))
    assert account.left(TWO, 400 + account.wait(TWO, 400)) == 1
    assert account.left(TWO, 399 + account.wait(TWO, 400)) == 0


def test_a_long_conversation_keeps_its_end():
    account = Account().add(made(n, f"{n}" * (REMEMBERED // 3), continues=True) for n in range(9))
    assert [each.content[0] for each in account.conversation()] == ["7", "r", "8", "r"]


def test_a_torn_line_a_repeat_and_a_second_copy_lose_and_double_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(share, "OWN", tmp_path)
    exchange_files.keep(
        KeepExchanges(exchanges=[made(2, "a\n\u2028\ud800"), made(5, home="other")])
    )
    with (tmp_path / "exchanges/day-1/home-1.jsonl").open("ab") as file:
        file.write(made(3).line()[:40])
    exchange_files.keep(KeepExchanges(exchanges=[made(3), made(3)]))
    (copy := tmp_path / "copy/day-1").mkdir(parents=True)
    (copy / "home-1.jsonl").write_bytes(made(1).line() + made(3).line())
    exchange_files.take_from(copy.parent)
    account = exchange_files.account(ReadAccount(round="day-1", home="home-1"))
    assert account.chat == [made(1), made(2, "a\n\u2028\ud800"), made(3)]
    with pytest.raises(Refused):
        exchange_files.account(ReadAccount(round="..", home="journal"))
