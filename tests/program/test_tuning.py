"""tuning.py reaches into Pulumi's SDK. If one of these fails after an upgrade, it needs mending."""

import json
import subprocess
import sys

import pytest

PROGRAM = """
import json, sys
import pulumi
from pulumi.runtime import mocks
from olympiad.program import recording, tuning

debug_lines, fields, log = [], [], mocks.MockEngine.Log
mocks.MockEngine.Log = lambda engine, line: debug_lines.append(line) or log(engine, line)

class Thing(pulumi.CustomResource):
    def __init__(self):
        super().__init__("test:index:Thing", "it", {"metadata": {"name": "a", "managedFields": 1}})

def program():
    if sys.argv[1] == "tuned":
        tuning.tune()
    Thing().metadata.apply(fields.extend)

recording.record(program)
print(json.dumps({"debug lines": len(debug_lines), "fields": sorted(fields)}))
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
