"""The parts of the Pulumi program. `olympiad.program.run` puts them together."""
