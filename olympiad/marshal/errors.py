"""The error by which the marshal says no."""


class Refused(Exception):
    """A request makes no sense at this time, and nothing was changed. The argument says why."""
