"""Resources that take turns."""

import asyncio

import pulumi

from olympiad.components.turns import Turn
from olympiad.deploy.program.recording import record


def test_a_resource_waits_for_a_turn_but_depends_only_on_its_stand_in():
    made = []

    def make(name, inputs=None, after=()):
        opts = pulumi.ResourceOptions(depends_on=list(after))
        resource = pulumi.CustomResource("test:index:Thing", name, inputs, opts)
        resource.urn.apply(lambda _: made.append(name))
        return resource

    def program():
        turn = Turn(make("ground"))
        make("bulky", after=[turn.over])
        turn.add(make("light", {"late": asyncio.sleep(0.3, "value")}))

    (bulky,) = (each for each in record(program).resources if each.name == "bulky")
    assert made == ["ground", "light", "bulky"]
    assert [urn.rpartition("::")[2] for urn in bulky.dependencies] == ["ground"]
