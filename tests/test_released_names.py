"""released_names.txt has a line for each module of b49ceda: its public names and parameters."""

import inspect
import re
import subprocess
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

from tests.events import plan

RELEASED = [
    line.split() for line in Path(__file__).with_name("released_names.txt").read_text().splitlines()
]
RUNS_WHEN_IMPORTED = {"olympiad.program.__main__"}


def find(module, path):
    name, _, member = path.partition(".")
    found = getattr(module, name)
    declared = (vars(each).get("__annotations__", ()) for each in getattr(found, "__mro__", ()))
    if member and not hasattr(found, member) and any(member in names for names in declared):
        return None  # A field, which only an instance has.
    return getattr(found, member) if member else found


def takes(function, parameter):
    """By a call, as an alias is not in the signature. With an argument too many, nothing runs."""
    with pytest.raises(TypeError) as refusal:
        function(**{parameter: None}, no_such_parameter=None)
    return f"'{parameter}'" not in str(refusal.value)


@pytest.mark.skipif(sys.platform != "linux", reason="the lab's modules need Linux")
def test_every_released_name_is_still_there_and_takes_its_parameters():
    lost = []
    for path, *entries in (line for line in RELEASED if line[0] not in RUNS_WHEN_IMPORTED):
        module = import_module(path)
        for name, *parameters in (re.findall(r"[\w.]+", entry) for entry in entries):
            try:
                found = find(module, name)
            except AttributeError:
                lost.append(f"{path}:{name}")
                continue
            absent = (p for p in parameters if p not in inspect.signature(found).parameters)
            lost += (f"{path}:{name}({each})" for each in absent if not takes(found, each))
    assert lost == []
    assert len(RELEASED) > 200


def test_an_old_path_gives_the_very_same_module_whichever_is_imported_first():
    code = "from olympiad import kube; import olympiad.readiness.survey as old;"
    code += "from olympiad.cluster.readiness import survey; import olympiad.cluster.kube as new;"
    code += "print(old is survey, kube is new, new.__name__)"
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True)
        == "True True olympiad.cluster.kube\n"
    )


def test_a_renamed_field_is_read_and_given_by_its_old_name():
    seat = plan().seats[0]
    assert seat.terms is seat.spec
    assert replace(seat, terms="other").spec == "other"
