"""Where on a card each MIG profile may lie, and so what fits beside the seats' slices.

A card's memory is a row of equal parts. A slice covers neighbouring parts, and may start only at
the places that NVML lists for its profile, so adding up sizes does not show what fits.
"""

from typing import NamedTuple

from olympiad.config.stack.values.gpus import CATALOGUE


class _Placements(NamedTuple):
    starts: tuple[int, ...]
    width: int


_PLACEMENTS = {
    7: {
        (1, 7): _Placements((0, 1, 2, 3, 4, 5, 6), 1),
        (1, 4): _Placements((0, 2, 4, 6), 2),
        (2, 3): _Placements((0, 2, 4), 2),
        (3, 2): _Placements((0, 4), 4),
        (4, 1): _Placements((0,), 4),
        (7, 1): _Placements((0,), 8),
    },
    4: {
        (1, 4): _Placements((0, 1, 2, 3), 1),
        (2, 2): _Placements((0, 2), 2),
        (4, 1): _Placements((0,), 4),
    },
}
"""By a card's parts of compute, and then by a profile's parts of compute and most slices."""


def compute_of(profile: str) -> int:
    """The parts of compute that a profile has: 2 for `2g.20gb`."""
    return int(profile.partition("g")[0])


def room_beside(model: str, mig: str | None) -> dict[str, int]:
    """How many slices of each other profile fit on a card that has all its slices of `mig`.

    The profile with most memory, and then most compute, comes first.
    """
    profiles = CATALOGUE.get(model, {})
    if mig is None or mig not in profiles:
        return {}
    compute = max(map(compute_of, profiles))
    of = {name: _PLACEMENTS[compute][compute_of(name), most] for name, most in profiles.items()}
    end = max(of[mig].starts) + of[mig].width  # The seats' slices lie side by side from the start.
    left = compute - compute_of(mig) * profiles[mig]
    fits = {
        name: min(sum(start >= end for start in of[name].starts), left // compute_of(name))
        for name in sorted(of, key=lambda name: (of[name].width, compute_of(name)), reverse=True)
    }
    return {name: count for name, count in fits.items() if count}
