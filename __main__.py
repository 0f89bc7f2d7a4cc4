"""The Pulumi program: read the event, plan it, build it."""

from olympiad import program

program.run()
