"""What a push has to say about the references, once it knows the seats and the share."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress

from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.marshal.references.model.catalogue import CATALOGUE, Reference
from olympiad.marshal.tasks.model.pushed import REFERENCES
from olympiad.prose import printable
from olympiad.staff.push.compare import Share, Wanted
from olympiad.staff.push.software import image as images
from olympiad.staff.push.software.lock import Lock

_PATIENCE_SECONDS = 20


def with_the_image(lock: Lock, image: str, access: Access) -> Lock:
    """The lock with the packages of the seats' image, if a worker can list them.

    They are asked for only once. A failure must not hold up a push, which may be a correction.
    """
    if not lock.image or lock.image.name != image:
        with suppress(OlympiadError, TimeoutError):
            asking = asyncio.wait_for(images.in_the_hall(access, image), _PATIENCE_SECONDS)
            return lock.model_copy(update={"image": asyncio.run(asking)})
    return lock


def other_versions(references: Sequence[Reference], lock: Lock, image: str) -> Iterator[str]:
    """A warning for each manual whose first two version numbers are not those on the seats."""
    if not (known := [each for each in references if each.version]):
        return
    if not lock.image or lock.image.name != image:
        yield f"The references' versions were not checked, since no worker runs {image} yet."
        return
    seats = {name: each.version for name, each in lock.image.packages.items()}
    seats |= {each.name: each.version for each in (lock.packages.wheels if lock.packages else ())}
    seats["python"] = lock.image.python
    for each in known:
        if (version := seats.get(each.package)) and not f"{version}.0.".startswith(
            f"{each.version}."
        ):
            yield (
                f"{REFERENCES}/{printable(each.name)} describes {each.package} {each.version}, "
                f"but the seats have {version}."
            )


def left_on_the_share(wanted: Wanted, share: Share) -> Iterator[str]:
    """A warning if contestants can read references that this laptop does not have."""
    if REFERENCES not in wanted.areas and f"{REFERENCES}/{CATALOGUE}" in share.files:
        yield (
            f"The hall keeps its references, since this event folder has no {REFERENCES}/. To "
            "remove them all, push that folder empty."
        )
