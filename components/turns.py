"""Making resources take turns, with no dependency that Pulumi would record.

Plain Pulumi rewrites its whole state at every step, so a hall is quickest made with its lightest
objects first. A recorded dependency on them would itself weigh on the state, and would change
whenever a seat is added. See docs/speed.md.
"""

import pulumi


class Turn:
    """The resources that go together, ahead of those that name `over` in their `depends_on`."""

    over: pulumi.Output[pulumi.Resource]

    def __init__(self, stand_in: pulumi.Resource) -> None:
        """Pulumi records `stand_in` as the dependency in place of this turn's resources, so choose
        something that the waiting resources depend on anyway.
        """
        self._resources: list[pulumi.Resource] = []

        async def wait() -> pulumi.Resource:
            for resource in self._resources:
                await resource.urn.future()
            return stand_in

        self.over = pulumi.Output.from_input(wait())

    def add(self, *resources: pulumi.Resource) -> None:
        """Add resources to this turn. Do so before the program returns, which is when the waiting
        begins.
        """
        self._resources += resources
