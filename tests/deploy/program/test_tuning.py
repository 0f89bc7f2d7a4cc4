"""tuning.py reaches into Pulumi's SDK. If one of these fails after an upgrade, it needs mending."""

import json
import subprocess
import sys

import pytest

PROGRAM = """
import json, sys
import pulumi
from pulumi.runtime import known_types, mocks, resource_cycle_breaker as cycles
from olympiad.deploy.program import recording, tuning

debug_lines, fields, log = [], [], mocks.MockEngine.Log
mocks.MockEngine.Log = lambda engine, line: debug_lines.append(line) or log(engine, line)
allowed, searches, search = [], [], cycles._reachable
cycles._reachable = lambda **ends: searches.append(ends) or search(**ends)
frames, register = [], recording._Recorder.RegisterResource
recording._Recorder.RegisterResource = lambda monitor, asked: (
    frames.extend(asked.stackTrace.frames if asked.name == "it" else ()) or register(monitor, asked)
)

examined, is_asset = [], known_types.is_asset
known_types.is_asset = lambda value: examined.append(value) or is_asset(value)

class Thing(pulumi.CustomResource):
    def __init__(self):
        super().__init__("test:index:Thing", "it", {"metadata": {"name": "a", "managedFields": 1}})

def program():
    if sys.argv[1] == "tuned":
        tuning.tune()
    (thing := Thing()).metadata.apply(fields.extend)
    other = pulumi.CustomResource("test:index:Thing", "other", {"all": ["b", 0, False, None, 0.5]})
    declare = pulumi.runtime.rpc.declare_dependency
    allowed.extend([declare(other, thing), len(searches), declare(thing, other)])

sent = {each.name: each.inputs for each in recording.record(program).resources}["other"]
seen = {"debug lines": len(debug_lines), "fields": sorted(fields), "frames": len(frames)}
print(json.dumps(seen | {"allowed": allowed, "sent": sent, "examined": "b" in examined}))
"""


@pytest.fixture(scope="module")
def runs():
    def run(how):
        done = subprocess.run([sys.executable, "-c", PROGRAM, how], capture_output=True, text=True)
        assert done.returncode == 0, f"the SDK no longer runs a {how} program:\n{done.stderr}"
        return json.loads(done.stdout)

    return run("plain"), run("tuned")


def test_the_sdk_still_sends_its_debug_lines_through_what_is_replaced(runs):
    plain, tuned = (each["debug lines"] for each in runs)
    assert plain > 3, "the SDK is quiet by itself now: leave pulumi.log.debug alone"
    assert tuned < plain / 2, "the SDK no longer logs through pulumi.log.debug"


def test_the_sdk_still_resolves_outputs_through_what_is_replaced(runs):
    plain, tuned = (each["fields"] for each in runs)
    assert plain == ["managedFields", "name"]
    assert tuned == ["name"], "the SDK no longer calls rpc.resolve_outputs as tune() expects"


def test_the_sdk_still_takes_its_stack_traces_from_what_is_replaced(runs):
    assert [bool(each["frames"]) for each in runs] == [True, False]


def test_a_cycle_is_still_refused_with_no_search_before_there_can_be_one(runs):
    assert [each["allowed"] for each in runs] == [[True, 1, False], [True, 0, False]]


def test_plain_values_are_sent_as_they_were_without_being_examined(runs):
    assert [each["sent"] for each in runs] == [{"all": ["b", 0, False, None, 0.5]}] * 2
    assert [each["examined"] for each in runs] == [True, False]
