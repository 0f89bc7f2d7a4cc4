"""The assistant in a real hall, with a real small model on the CPU. It downloads about 1 GB.

vLLM needs a GPU, so the server here is that of Hugging Face's transformers.
"""

import json
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect
from rich.console import Console

from olympiad.lab.supplies import gather, pins
from olympiad.lab.supplies.images import SEAT_IMAGE
from olympiad.marshal.hall.model.kube_objects import container_of, is_ready
from tests.lab.browser import chromium, log_in, new_page
from tests.lab.contest.contest import ANNA, BORIS, Contest
from tests.lab.hall.hall import new_cluster
from tests.staff.push.conftest import write
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.release, pytest.mark.slow("builds an image with torch")]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PACKAGES = ("pytorch-cpu", "transformers=5.9", "accelerate", "openai=2")
PACKAGES += ("fastapi", "rich", "typer", "uvicorn")
ASSISTANT = {
    "model": MODEL,
    "image": SEAT_IMAGE,
    "command": ["transformers", "serve", MODEL, "--host", "0.0.0.0", "--device", "cpu"],
    "atOnce": 1,
    "limits": {"messages": "4/h", "prompt": 100, "reply": 12, "api": True},
}
ASK = """
import openai
def ask(country):
    messages = [{"role": "user", "content": f"What is the capital of {country}?"}]
    whole = openai.OpenAI().chat.completions.create(model="any", messages=messages, temperature=0)
    return whole.choices[0].message.content
"""
TASK = {
    "statement.md": "Name a country whose capital is Paris.",
    "task.yaml": "{submit: answer.txt, scorer: {allow: [assistant]}}",
    "starter/answer.txt": "",
    "jury/score.py": f"""{ASK}
def score(output, answers):
    return dict.fromkeys(("live", "final"), int("Paris" in ask(output.read_text())))
""",
}
REACHES = "import socket; s = socket.socket(); s.settimeout(3); print(s.connect_ex(%r) == 0)"


@pytest.fixture
def hall(beside_the_cache, aloud, monkeypatch):
    monkeypatch.setattr(pins, "SEAT", (*pins.SEAT, *PACKAGES))
    with aloud():
        supplies = gather(Console(soft_wrap=True))
    with new_cluster(beside_the_cache / "assistant", supplies, 2, extra=True) as event:
        event.set(assistant=ASSISTANT, rounds=[{"name": "day", "duration": "1h"}])
        write(event.folder / "tasks/day/capital", TASK)
        (hall := Contest(event)).deploy()
        try:
            yield hall
        finally:
            for name in (*hall.system("assistant"), *hall.system("model-server")):
                print(hall.lab.kubectl("logs", "-n", "olympiad-system", name))


def server_of(hall):
    pods = hall.get("pods", "olympiad-system")
    servers = [pod for name, pod in pods.items() if name.startswith("model-")]
    assert not any(container_of(pod).get("restartCount") for pod in servers)
    return next(filter(is_ready, servers), None)


def rows_of(hall, *names):
    told = hall.json("check", "--skip", "quota,speed,gpu", status=None)["checks"]
    return {(it["outcome"], it["why"]) for it in told if it["check"] in names}


def left(hall, seat):
    with hall.contestant(seat) as visit:
        answer = visit.request("GET", "/_olympiad/assistant")
        return answer.is_success and answer.json()["left"]


def test_a_round_with_an_assistant(hall, tmp_path):
    """One story, since the model takes a minute to load."""
    server = eventually(lambda: server_of(hall), seconds=400)
    assert rows_of(hall, "assistant", "closed", "allowed") == {("passed", None)}
    asked = hall.json("rehearse", "--for", "5s")["actions"]["assistant"]
    assert (asked["count"], asked["errors"]) == (2, 0)

    hall.olympiad("round", "start", "--yes")
    with chromium(hall.event.authority, tmp_path) as browser:
        log_in(page := new_page(browser), hall.urls[ANNA], ANNA, hall.passwords[ANNA])
        page.locator(".jp-RenderedMarkdown").wait_for()
        page.get_by_role("button", name="Assistant").click()
        page.get_by_label("Your message").fill("What is the capital of Italy?")
        page.keyboard.press("Enter")
        chat = page.locator("#olympiad-assistant")
        expect(chat.locator(".reply[aria-busy=true]")).to_contain_text("The", timeout=120_000)
        expect(chat).to_contain_text("Messages left: 3 of 4", timeout=120_000)
        lab, pane = page.locator("#main").bounding_box(), chat.bounding_box()
        assert lab["x"] + lab["width"] <= pane["x"] + 1
        page.screenshot(path=Path(os.environ.get("OLYMPIAD_PICTURES", tmp_path)) / "chat.png")

    with hall.kernel(ANNA) as kernel:
        assert "Paris" in kernel.run(f"{ASK}\nprint(ask('France'))")
        assert kernel.run(REACHES % ((server["status"]["podIP"], 8000),)) == "False"
        assert "Smol" not in kernel.run("!find /models /opt/olympiad /tasks")
        kernel.run("open('capital/answer.txt', 'w').write('France')\n!submit capital")
    assert [each["live"] for each in eventually(lambda: hall.journal("score"), 240)] == [1]

    for app in ("gate", "assistant", "model-server"):
        hall.lab.kubectl(
            *("delete", "pod", "-n", "olympiad-system", "-l", f"app.kubernetes.io/name={app}")
        )
    hall.await_marshal()
    assert (eventually(lambda: left(hall, ANNA)), left(hall, BORIS)) == (2, 4)
    with hall.contestant(ANNA) as visit:
        told = visit.request("POST", "/_olympiad/assistant", json={"text": "Hello?"}).text
    assert ("cost you no message" in told, left(hall, ANNA)) == (True, 2)
    ((outcome, why),) = rows_of(hall, "assistant")
    assert (outcome, "1 server of the model not ready" in why) == ("failed", True)

    hall.over().olympiad("collect", day := tmp_path / "day")
    lines = (day / ANNA / "assistant.jsonl").read_text().splitlines()
    assert [json.loads(line)["is_chat"] for line in lines] == [True, False]
    assert not (day / BORIS / "assistant.jsonl").exists()
    hall.olympiad("report", day)
    assert "capital of Italy" in (tmp_path / "day-report" / f"{ANNA}.html").read_text()


def test_a_seat_that_loses_its_worker_takes_the_slice_of_a_server(supplies, beside_the_cache):
    """The hall has room for nine seats, so the servers have all three spare slices."""
    idle = ["python", "-m", "http.server", "8000"]
    with new_cluster(beside_the_cache / "displaced", supplies, 6) as event:
        event.set(assistant=ASSISTANT | {"command": idle, "replicas": 3})
        (hall := Contest(event)).deploy()

        def servers():
            pods = hall.get("pods", "olympiad-system")
            return sum(is_ready(pods[name]) for name in pods if name.startswith("model-"))

        eventually(lambda: servers() == 3)
        hall.olympiad("node", "evacuate", "worker-3")
        hall.await_seats()
        assert (len(hall.processes()), servers()) == (6, 0)
