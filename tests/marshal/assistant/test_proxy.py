"""The proxy, between OpenAI's own client or the chat, a real steward, and a server that fails."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import openai
import pytest

from olympiad.marshal.assistant import completion, exchange_files, servers
from olympiad.marshal.assistant.model import exchange
from olympiad.marshal.assistant.model.exchange import NO_ROUND, Ending
from olympiad.marshal.assistant.model.settings import AssistantSpec, Limits
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.kube_objects import OWN_PODS
from olympiad.marshal.storage import share
from tests.marshal.assistant.model_server import ModelServer
from tests.marshal.assistant.running import running_proxy
from tests.marshal.floor import running_steward
from tests.marshal.gates import RunningGate
from tests.marshal.served import listening, own_pod
from tests.waiting import eventually

PLACES = {f"seat-0{n}": Place(f"home-{n}", True, 2**30, role="contestant") for n in (1, 2, 3)}
PLACES["guest-01"] = Place("guest-01", True, 2**30, role="guest")
PLACES["jury-01"] = Place("jury-01", False, 2**30, role="jury")
LIMITS = {"contestant": Limits(3, 3600, 100, 20, api=True), "jury": Limits(9, 3600, 500, 50)}
PLENTY = {"contestant": Limits(1000, 3600, 100, 20, api=True)}
ASSISTANT = AssistantSpec("org/model", LIMITS, at_once=4, may_cache=False, without=("day-2",))
ROUNDS = Round("day-1", 3600, reset=False), Round("day-2", 3600, reset=False)


class Hall:
    def __init__(self, fake_api, models, urls, stack):
        self.api, self.models, self.urls, self._stack = fake_api, models, urls, stack
        self.model = models[0]

    def deploy(self, rounds=ROUNDS, **changes):
        spec = HallSpec("Final", "hall.test", 443, PLACES, rounds, Keeping(60, 2**30, 2**20))
        self.api.deploy(replace(spec, assistant=replace(ASSISTANT, **changes)), orders=None)

    def run(self, servers=1, key="", sends=True, started=True, **changes):
        """A proxy for such an assistant, in day-1."""
        self.deploy(**changes)
        self.it = self._stack.enter_context(running_proxy(self.urls[:servers], key, sends))
        self.orders = RunningGate(view := self.it.proxy.view, 0)
        eventually(lambda: view.steward and view.state.spec.assistant, 10, 0.01)
        if started and not view.state.orders:
            self.orders.start("day-1")
        return self.it

    def kept(self, home="home-1", round="day-1", count=1):
        path = share.OWN / exchange_files.FOLDER / round / f"{home}.jsonl"
        lines = lambda: path.read_bytes().splitlines() if path.exists() else []  # noqa: E731
        eventually(lambda: len(exchange.read(lines())) >= count, 10, 0.02)
        return exchange.read(lines())


@pytest.fixture
def hall(fake_api, monkeypatch, tmp_path):
    fake_api.deploy(HallSpec("Final", "hall.test", 443, PLACES, ROUNDS, Keeping(60, 2**30, 2**20)))
    models = [ModelServer(), ModelServer()]
    with ExitStack() as stack:
        stack.enter_context(running_steward(fake_api, monkeypatch, tmp_path, tmp_path / "own"))
        ports = stack.enter_context(listening(*(each.http for each in models)))
        yield Hall(fake_api, models, [f"http://127.0.0.1:{port}/v1" for port in ports], stack)
        for each in models:
            each.release.set()


@contextmanager
def refused(status, why):
    with pytest.raises(openai.APIStatusError, match=why) as caught:
        yield
    assert caught.value.status_code == status


def test_the_openai_client_works_unchanged_and_each_exchange_is_kept(hall):
    it = hall.run()
    whole = it.ask("seat-01", "two words", temperature=0, stop="\n")
    assert (whole.choices[0].message.content, whole.model) == ("two words ", "org/model")
    assert (whole.usage.total_tokens, whole.usage.prompt_tokens_details) == (9, None)
    with it.client("seat-01") as client:
        assert [each.id for each in client.models.list()] == ["org/model"]
        messages = [{"role": "developer", "content": [{"type": "text", "text": "Be brief"}]}]
        messages += [{"role": "user", "content": "я ? <b>"}]
        with client.chat.completions.stream(model="gpt-5", messages=messages) as stream:
            assert stream.get_final_completion().choices[0].message.content == "я ? <b> "
    first, second = hall.model.asked
    assert first == {
        "model": "org/model",
        "messages": [{"role": "user", "content": "two words"}],
        "temperature": 0,
        "stop": ["\n"],
        "max_tokens": 20,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    assert second["messages"][0] == {"role": "system", "content": "Be brief"}
    kept = hall.kept(count=2)
    assert [(each.reply, each.ending, each.is_chat) for each in kept] == [
        ("two words ", Ending.WHOLE, False),
        ("я ? <b> ", Ending.WHOLE, False),
    ]
    assert [each.content for each in kept[1].messages] == ["Be brief", "я ? <b>"]


def test_the_chat_and_programs_draw_on_one_share_which_outlives_the_proxy(hall):
    it = hall.run()
    assert it.chat("seat-01", "first") == ("first ", {"ending": "whole"})
    it.ask("seat-01", "second")
    hall.kept(count=2)
    it = hall.run(sends=False)
    assert it.account("seat-01")["left"] == 1
    it.chat("seat-01", "third")

    it = hall.run()  # The third is only on the last proxy's disk.
    told = it.account("seat-01")
    assert (told["left"], 3500 < told["wait"] <= 3600) == (0, True)
    assert [each["text"] for each in told["chat"]] == ["first", "third"]
    assert "next in 60 min" in it.chat("seat-01", "fourth")[1]["error"]
    with refused(429, "no message is left"):
        it.ask("seat-01", "fourth")
    assert len(hall.kept(count=3)) == len(hall.model.asked) == 3
    assert it.account("seat-02") == told | {"left": 3, "wait": 0, "chat": []}


def test_requests_at_one_moment_cannot_overdraw_the_share(hall):
    it = hall.run()
    with ThreadPoolExecutor(10) as threads:
        asking = [threads.submit(it.ask, "seat-01", "word") for _ in range(10)]
    assert sum(each.exception() is None for each in asking) == len(hall.model.asked) == 3


def test_a_conversation_is_the_proxys_own_record_of_that_seat(hall):
    it = hall.run(limits=PLENTY, instructions="Give hints.")
    for seat, text, continues in (
        ("seat-01", "one", True),
        ("seat-02", "secret", True),
        ("seat-01", "two", True),
        ("seat-01", "anew", False),
        ("seat-01", "three", True),
    ):
        it.chat(seat, text, continues)
    given = [[each["content"] for each in body["messages"]] for body in hall.model.asked]
    assert given[2] == ["Give hints.", "one", "one ", "two"]
    assert given[4] == ["Give hints.", "anew", "anew ", "three"]
    with it.browser("seat-02", cookie_of="seat-01") as other:
        assert other.get("/assistant").status_code == 403
        assert other.post("/assistant", json={"text": "hello"}).status_code == 403
    with it.browser("seat-02") as own:
        foreign = {"Origin": "https://seat-01.hall.test"}
        assert own.get("/assistant", headers=foreign).status_code == 403


def test_a_conversation_that_outgrows_the_model_forgets_its_beginning(hall):
    it = hall.run(limits=PLENTY)
    hall.model.status = lambda body: 400 if len(body["messages"]) > 5 else 200
    for number in range(6):
        assert it.chat("seat-01", f"{number}") == (f"{number} ", {"ending": "whole"})
    assert hall.model.asked[-1]["messages"][-2]["content"] == "4 "
    hall.model.status = lambda _: 400
    assert "could not take" in it.chat("seat-01", "last")[1]["error"]
    assert it.account("seat-01")["left"] == 994


def test_the_limits_on_length_hold_even_if_the_server_ignores_them(hall):
    it = hall.run()
    assert "101 characters" in it.chat("seat-01", "я" * 101)[1]["error"]
    with refused(400, "120 characters"), it.client("seat-01") as client:
        client.chat.completions.create(
            model="", messages=[{"role": "user", "content": "a" * 60}] * 2
        )
    (choice,) = it.ask("seat-01", "ENDLESS", max_tokens=10**6).choices
    assert (choice.message.content, choice.finish_reason) == ("more " * 20, "length")
    assert it.ask("seat-01", "ENDLESS", max_completion_tokens=2).choices[0].message.content == (
        "more more "
    )
    eventually(lambda: not hall.model.writing, 10, 0.01)
    assert it.chat("jury-01", "ENDLESS") == ("more " * 50, {"ending": "too long"})
    assert it.account("seat-01")["left"] == 1


@pytest.mark.parametrize(
    "options",
    [
        {"n": 5},
        {"tools": [{"type": "function", "function": {"name": "f", "description": "long"}}]},
        {"response_format": {"type": "json_object"}},
        {"extra_body": {"priority": -9}},
        {"extra_body": {"cache_salt": "guess"}},
        {"temperature": "hot"},
        {"stop": ["x" * 101]},
    ],
    ids=str,
)
def test_what_could_take_more_than_a_share_is_refused_by_name(hall, options):
    name = next(iter(options.get("extra_body", options)))
    with refused(400, f"`{name}`"):
        hall.run().ask("seat-01", "word", **options)
    assert not hall.model.asked


def test_it_answers_only_while_that_seats_clock_runs_in_a_round_that_has_it(hall):
    it = hall.run(started=False)
    with refused(403, "only while your clock runs"):
        it.ask("seat-01", "early")
    assert it.chat("seat-01", "check", staff=True)[0] == "check "
    hall.orders.start("day-1")
    with it.chatting("seat-01", "before HOLD after") as events:
        assert next(events) == {"text": "before "}
        hall.orders.give("pause")
        hall.model.release.set()
        assert [each["ending"] for each in events] == ["time up"]
    assert "only while your clock runs" in it.chat("seat-02", "paused")[1]["error"]
    assert it.account("seat-01")["chat"] == []
    hall.orders.give("resume")
    assert [each["reply"] for each in it.account("seat-01")["chat"]] == ["before "]
    assert "no assistant" in it.chat("guest-01", "hello")[1]["error"]

    hall.deploy(without=("day-1",))
    eventually(lambda: it.proxy.spec.without == ("day-1",), 10, 0.01)
    with refused(403, "no assistant in this round"):
        it.ask("seat-01", "hello")
    assert it.chat("jury-01", "jury")[0] == "jury "
    with refused(403, "no assistant"):  # Its role has the chat alone.
        it.ask("jury-01", "jury")
    assert hall.model.texts == ["check", "before HOLD after", "jury"]
    assert [each.ending for each in hall.kept()] == [Ending.TIME_UP]
    assert len(hall.kept("jury-01", NO_ROUND)) == 1


def test_in_a_hall_with_no_rounds_a_reset_leaves_nothing_to_the_next_person(hall):
    it = hall.run(started=False, rounds=())
    for seat in ("seat-01", "jury-01"):
        it.chat(seat, "private")
    hall.orders.give("reset")
    assert (it.account("seat-01")["chat"], it.account("seat-01")["left"]) == ([], 3)
    it.chat("seat-01", "hello")
    assert hall.model.asked[-1]["messages"] == [{"role": "user", "content": "hello"}]
    assert len(it.account("jury-01")["chat"]) == 1


def test_the_staff_get_a_reply_as_long_as_that_seats_even_if_no_seat_has_a_share(hall):
    assert hall.run().chat("seat-01", "ENDLESS", staff=True)[0] == "more " * 20
    assert hall.run(limits={}).chat("seat-01", "check", staff=True)[0] == "check "


def test_a_scorer_asks_at_any_time_and_a_wrong_key_never(hall):
    it = hall.run(started=False, may_cache=True, instructions="Give hints.")
    it.ask(None, "x" * 5000, response_format={"type": "json_object"})
    assert [each["role"] for each in hall.model.asked[0]["messages"]] == ["user"]
    with refused(401, "not this seat's key"), it.client(key="guess") as client:
        client.models.list()
    with refused(404, "only /v1/chat/completions"), it.client("seat-01") as client:
        client.embeddings.create(model="", input="word")
    assert not (share.OWN / exchange_files.FOLDER).exists()


def test_an_endpoint_of_ones_own_gets_the_key_and_shares_no_cache_between_seats(hall, caplog):
    it = hall.run(servers=0, key="sk-hunter2", url=hall.urls[0], may_cache=True)
    for seat in ("seat-01", "seat-02", "seat-01"):
        it.ask(seat, "the same")
    starts = [body["messages"][0]["content"] for body in hall.model.asked]
    assert starts[0] == starts[2] != starts[1]
    assert hall.model.keys == ["Bearer sk-hunter2"] * 3
    for status in (401, 500):
        hall.model.status = lambda _, status=status: status
        with pytest.raises(openai.APIStatusError, match=f"HTTP {status}") as caught:
            it.ask("seat-02", "word")
        assert "hunter2" not in caught.value.response.text + caplog.text
    hall.model.status = lambda _: 200
    with refused(503, "broke off"):
        it.ask("seat-02", "half COMPLAIN")
    assert "hunter2" not in caplog.text


@pytest.mark.parametrize("key", ["sk-hunter2\r\n", "sk-hunter2\nmore", "sk-hunter2 ключ"])
def test_a_key_that_was_pasted_badly_works_or_is_said_to_be_wrong_and_is_not_logged(
    hall, caplog, key
):
    it = hall.run(servers=0, key=key, url=hall.urls[0])
    text, last = it.chat("seat-01", "word", staff=True)
    if key.strip() == "sk-hunter2":
        assert (text, hall.model.keys) == ("word ", ["Bearer sk-hunter2"])
    else:
        assert "assistantSecret" in last["error"]
    assert "hunter2" not in caplog.text + str(last)


def test_an_event_with_no_text_in_it_does_not_end_a_reply(hall):
    assert hall.run().chat("seat-01", "one IDLE two") == ("one two ", {"ending": "whole"})


@pytest.mark.parametrize(
    ("fault", "text", "said"),
    [
        ("none is ready", "word", "not answering"),
        ("it is gone", "word", "not answering"),
        (500, "word", "not answering"),
        (429, "word", "busy"),
        (200, "half DIE", "not answering"),
        (200, "HOLD", "not answering"),
        (200, "half HOLD", "not answering"),
    ],
)
def test_a_server_that_fails_costs_no_message(hall, monkeypatch, fault, text, said):
    monkeypatch.setattr(completion, "SILENT_SECONDS", 0.5)
    if fault == "it is gone":
        with listening(ModelServer().http) as (port,):
            hall.urls[0] = f"http://127.0.0.1:{port}/v1"
    hall.model.status = lambda _: fault
    it = hall.run(servers=int(fault != "none is ready"))
    error = it.chat("seat-01", text)[1]["error"]
    assert (said in error, "cost you no message" in error) == (True, True)
    with refused(503, "server"):
        it.ask("seat-01", text)
    messages = [{"role": "user", "content": text}]
    with pytest.raises(openai.APIError, match="server"), it.client("seat-01") as client:
        list(client.chat.completions.create(model="", messages=messages, stream=True))
    assert (it.account("seat-01")["left"], it.metric("failures_total")) == (3, 3)
    if "half" in text:
        assert {(each.reply, each.ending) for each in hall.kept(count=1)} == {("half ", "failed")}


def test_another_server_steps_in_unseen(hall):
    hall.model.status = lambda _: 500
    it = hall.run(servers=2)
    assert [it.chat("seat-01", "word")[0] for _ in range(3)] == ["word "] * 3
    assert [len(each.asked) for each in hall.models] == [1, 3]


def test_servers_that_all_fail_slowly_are_not_asked_for_ever(hall, monkeypatch):
    monkeypatch.setattr(servers, "_SHUNNED_SECONDS", 0)
    for each in hall.models:
        each.status = lambda _, each=each: 500 if len(each.asked) < 9 else 200
    assert "no message" in hall.run(servers=2).chat("seat-01", "word")[1]["error"]


def test_a_flood_holds_another_seat_up_by_one_reply_and_a_full_server_says_so(hall, monkeypatch):
    it = hall.run(limits=PLENTY, at_once=1)
    with ThreadPoolExecutor(41) as threads:
        flood = [threads.submit(it.ask, "seat-01", "HOLD flood") for _ in range(40)]
        eventually(lambda: sum(each.done() for each in flood) == 24, 30, 0.01)
        other = threads.submit(it.ask, "seat-02", "other")
        eventually(lambda: it.metric("queued") == 1, 10, 0.01)
        monkeypatch.setattr(servers, "QUEUE_SECONDS", 0.2)
        assert "busy" in it.chat("seat-03", "word")[1]["error"]
        monkeypatch.setattr(servers, "QUEUE_SECONDS", 60)
        hall.model.release.set()
        other.result()
    assert hall.model.texts[:3] == ["HOLD flood", "other", "HOLD flood"]
    assert [it.account(f"seat-0{n}")["left"] for n in (1, 2, 3)] == [984, 999, 1000]


def test_leaving_in_mid_reply_stops_the_model_and_costs_the_message(hall):
    it = hall.run()
    with it.chatting("seat-01", "seen HOLD unseen") as events:
        next(events)
    eventually(lambda: not hall.model.writing, 10, 0.01)
    assert [(each.reply, each.ending) for each in hall.kept()] == [("seen ", Ending.STOPPED)]
    assert (it.account("seat-01")["left"], it.metric("writing")) == (2, 0)


def test_an_empty_reply_costs_a_message_too(hall):
    hall.model.release.set()
    assert (it := hall.run()).ask("seat-01", "HOLD").choices[0].message.content == ""
    assert (it.account("seat-01")["left"], hall.kept()[0].reply) == (2, "")


def test_exchanges_wait_for_a_steward_that_is_away(hall):
    it = hall.run()
    it.account("seat-01")
    hall.api.remove(OWN_PODS, "steward-1")
    eventually(lambda: not it.proxy.view.steward, 10, 0.01)
    assert it.chat("seat-01", "meanwhile")[0] == "meanwhile "
    assert "no message" in it.chat("seat-02", "its share is not known")[1]["error"]
    hall.api.put(OWN_PODS, own_pod("steward-2", "steward"))
    assert [each.reply for each in hall.kept()] == ["meanwhile "]


def test_a_proxy_that_is_told_to_stop_keeps_what_was_seen_and_charges_nothing(hall):
    it = hall.run(sends=False, limits={"contestant": Limits(3, 3600, 100, 30_000)})
    with it.chatting("seat-01", "ENDLESS") as events:
        next(events)
        it.loop.call(it.proxy.stop)
        assert "no message" in list(events)[-1]["error"]
    (kept,) = hall.kept()
    assert (kept.ending, kept.at < time.time()) == (Ending.FAILED, True)
