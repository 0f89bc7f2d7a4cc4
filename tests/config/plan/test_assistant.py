"""The assistant's settings, and the slices that its servers take."""

import json

import pytest

from olympiad.config.plan.assistant_places import require_room
from olympiad.config.stack.values.quantities import GIB
from olympiad.config.tasks.task_folders import with_tasks
from olympiad.errors import BadInput, InvalidEvent
from olympiad.marshal.assistant.model.settings import Limits
from olympiad.views import overview
from tests.events import event, plan, problems
from tests.staff.push.conftest import write

GEMMA = {"model": "google/gemma-3-4b-it"}
NO_EXTRA = {"pools.a100.gpu.extra": None}
EXTRA = {"pools.a100.gpu.extra": "1g.20gb"}


def taken(changes):
    told = json.loads(json.dumps(overview.as_json(planned := plan(changes))))["assistant"]
    return told["extra"], told["spare"], planned.pools[0].free


def test_servers_take_extra_slices_and_then_spare_ones_but_never_a_seats():
    assert taken(EXTRA | {"assistant": GEMMA | {"replicas": 4}}) == (4, 0, 0)
    assert taken(EXTRA | {"seats.count": 60, "assistant": GEMMA | {"replicas": 24}}) == (22, 2, 4)
    assert taken({"assistant": {"url": "https://llm.example.org/v1"}}) == (0, 0, 0)
    with pytest.raises(
        InvalidEvent, match="1 server asked for, but the hall has 0 extra and spare"
    ):
        plan(NO_EXTRA | {"assistant": GEMMA})
    lent = {"seats.count": 64, "roles.jury.count": 1}
    with pytest.raises(InvalidEvent, match="2 servers asked for, but the hall has 1 "):
        plan(NO_EXTRA | lent | {"assistant": GEMMA | {"replicas": 2}})


def test_a_model_must_fit_the_smallest_slice_that_it_would_run_on():
    changes = {"seats.count": 60, "assistant": GEMMA | {"replicas": 4}}
    require_room("org/model", 17 * GIB, plan(changes).servers)
    with pytest.raises(InvalidEvent, match=r"take 9Gi.* 1g\.10gb of A100-80GB, which has 10Gi"):
        require_room(
            "org/model", 9 * GIB, plan(changes | {"pools.a100.gpu.extra": "1g.10gb"}).servers
        )


def test_a_role_changes_only_the_limits_that_it_names():
    roles = {"jury": {"assistant": {"messages": "10 / 15m", "api": True}}}
    roles["guest"] = {"assistant": {"messages": 0}}
    it = event({"assistant": GEMMA | {"limits": {"reply": 2000}}, "roles": roles})
    assert it.assistant_limits("contestant") == Limits(60, 3600, 2000, 2000, api=False)
    assert it.assistant_limits("jury") == Limits(10, 900, 2000, 2000, api=True)
    assert it.assistant_limits("guest") is None
    assert event({"roles": roles}).assistant_limits("jury") is None


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"assistant": {"replicas": 2}}, "assistant.model: name a model of Hugging Face"),
        ({"assistant": {"model": "../etc"}}, "assistant.model: name a model"),
        ({"assistant": GEMMA | {"limits": {"messages": 60}}}, "like 60/h"),
        ({"assistant": GEMMA | {"limits": {"messages": "60/hour"}}}, "like 60/h"),
        ({"assistant": GEMMA | {"command": "llama-server --port 8000"}}, "as a list of words"),
        ({"assistant": {"url": "http://localhost:11434/v1"}}, "that the workers can reach"),
        ({"assistant": {"url": "http://127.0.0.1:11434/v1"}}, "that the workers can reach"),
        ({"assistant": {"url": "https://a.example:84430/v1"}}, "assistant.url: has no valid"),
        ({"assistant": {"url": "https://a..example/v1"}}, "assistant.url: has no valid"),
        ({"assistant": {"url": "https://a.example/v1", "replicas": 2}}, "replicas is for a model"),
        ({"assistant": {"url": "https://me:hunter2@a.example/v1"}}, "with no login in it"),
        (
            {
                "assistant": GEMMA,
                "network.allow": {"name": "assistant", "cidr": "192.0.2.30", "ports": 80},
            },
            "olympiad:assistant has this name",
        ),
    ],
)
def test_what_cannot_work_is_refused(changes, words):
    (problem,) = problems(changes)
    assert words in problem
    assert "hunter2" not in problem


def test_a_scorer_may_ask_only_an_assistant_that_grading_does_not_displace(tmp_path):
    settings = "{run: a.py, output: o, time: 5s, scorer: {allow: [assistant]}}"
    files = {"task.yaml": settings, "statement.md": "", "starter/a.py": ""}
    write(tmp_path / "tasks/day/talk", files | {"jury/score.py": "def score(o, a): return 1"})
    day = {"rounds": [{"name": "day", "duration": "1h"}], "seats.count": 65}
    assert with_tasks(plan(day | EXTRA | {"assistant": GEMMA}), tmp_path).tasks
    with pytest.raises(BadInput, match="runs on spare slices"):
        with_tasks(plan(day | NO_EXTRA | {"assistant": GEMMA}), tmp_path)
    with pytest.raises(BadInput, match="no destination called assistant"):
        with_tasks(plan(day), tmp_path)
    full = plan(day | EXTRA | {"seats.count": 66, "assistant": GEMMA | {"replicas": 22}})
    assert "assistant's servers take what there is" in "".join(with_tasks(full, tmp_path).remarks)
