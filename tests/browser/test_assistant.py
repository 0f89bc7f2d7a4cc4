"""The chat with the assistant, against the real proxy."""

import pytest
from playwright.sync_api import expect

from olympiad.marshal.assistant.model.settings import AssistantSpec, Limits
from olympiad.marshal.hall.model.hall_spec import Round
from tests.browser.hall import RUSSIAN
from tests.marshal.assistant.model_server import ModelServer
from tests.marshal.assistant.running import running_proxy
from tests.marshal.served import listening
from tests.waiting import eventually

CODE = "for row in rows:\n    print(row, '<b>')"
REPLY = (
    f"Use a **loop** over `rows`, as in f(**a, **b) or f(**a,**b):\n\n```python\n{CODE}\n```\n\n"
    "<img src=x onerror=alert(1)> ![a](https://a.invalid/b.png) [a](javascript:alert(1))"
)
HALL = {"seats": 2, "rounds": (Round("day-1", 3600),)}
HALL["assistant"] = AssistantSpec("model", {"": Limits(3, 3600, 300, 100, True)}, at_once=4)
pytestmark = pytest.mark.parametrize("hall", [HALL], indirect=True)


@pytest.fixture
def model(hall):
    with (
        listening((server := ModelServer()).http) as (port,),
        running_proxy([f"http://127.0.0.1:{port}/v1"]) as proxy,
    ):
        hall.network.assistant_url = proxy.chat_url
        eventually(lambda: proxy.proxy.view.steward, 10, 0.01)
        yield server
        server.release.set()


def open_the_chat(hall, **options):
    pupil = hall.panel("seat-01", permissions=["clipboard-read", "clipboard-write"], **options)
    expect(pupil.part("chat")).to_be_hidden()
    # With no JupyterLab here, the page must stay when the round starts.
    pupil.page.route("**/lab", lambda route: route.fulfill(status=204))
    pupil.page.route("**/_olympiad/wait", lambda route: route.fulfill(status=204))
    hall.gate.start("day-1")
    pupil.part("chat").click()
    return pupil, pupil.part("assistant"), pupil.part("assistant").get_by_role("textbox")


def say(box, text):
    box.fill(text)
    box.press("Enter")


def test_a_reply_streams_in_stays_text_and_its_code_can_be_copied(hall, model):
    pupil, chat, box = open_the_chat(hall)
    pupil.sees(chat, "the jury can read it")
    pupil.sees(chat, "Messages left: 3 of 3")
    say(box, f"{REPLY} HOLD ending")
    reply = chat.locator(".reply")
    pupil.sees(reply, "javascript:alert(1)")
    expect(reply).not_to_contain_text("ending")
    model.release.set()
    pupil.sees(reply, "ending")
    pupil.sees(chat, "Messages left: 2 of 3 · one more in 60 min")
    pupil.sees(reply, "Use a loop over rows, as in f(**a, **b) or f(**a,**b):")
    assert reply.locator("img, a, script").count() == 0
    reply.get_by_role("button", name="Copy").click()
    pupil.sees(reply, "Copied")
    assert pupil.page.evaluate("navigator.clipboard.readText()") == CODE
    pupil.photograph("assistant")

    say(box, "half DIE")
    pupil.sees(chat, "cost you no message")
    expect(box).to_have_value("half DIE")
    chat.get_by_role("button", name="New conversation").click()
    model.release.clear()
    say(box, "seen HOLD unseen")
    pupil.sees(reply.last, "seen")
    chat.get_by_role("button", name="Stop").click()
    pupil.sees(chat, "Stopped.")
    pupil.sees(chat, "Messages left: 1 of 3")
    assert len(model.asked[-1]["messages"]) == 2  # The seat's salt, and no earlier exchange.
    hall.gate.give("pause")
    pupil.loses(chat)


def test_a_proxy_that_is_away_is_said_so_and_the_chat_comes_back_with_it(hall, model):
    url, hall.network.assistant_url = hall.network.assistant_url, None
    pupil, chat, box = open_the_chat(hall, **RUSSIAN)
    pupil.sees(chat, "Ассистент не отвечает")
    hall.network.assistant_url = url
    say(box, "слово " * 60)
    pupil.sees(chat, "359 / 300")
    hall.network.assistant_url = None
    say(box, "вопрос")
    pupil.sees(chat, "Сообщение не потрачено")
    assert (box.input_value(), model.asked) == ("вопрос", [])
    pupil.photograph("assistant-away")
