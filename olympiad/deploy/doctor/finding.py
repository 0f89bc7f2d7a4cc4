from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """The outcome of one check of one host. A check that could not be made, or does not apply, has
    no finding.
    """

    host: str
    check: str
    problem: str | None = None
    remedy: str | None = None
    warning: bool = False
    """Whether the problem is one that stops nothing."""

    @property
    def failed(self) -> bool:
        return self.problem is not None and not self.warning
