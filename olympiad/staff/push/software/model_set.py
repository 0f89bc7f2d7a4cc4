"""The models that a seat has at one time, and the other names that they answer to. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from olympiad.staff.push.software.lock import Lock, LockedModel
from olympiad.staff.push.software.models import name_of


@dataclass(frozen=True)
class ModelSet:
    models: dict[str, LockedModel] = field(default_factory=dict)
    """By the name that the stack file, or a model that needs it, gives."""
    aliases: dict[str, str] = field(default_factory=dict)
    """The key in `models` that each other name stands for."""

    @classmethod
    def of(cls, lock: Lock, names: Sequence[str]) -> "ModelSet":
        """The listed models and those that they need.

        A need is met by a listed model, under any of its names and at the listed revision.
        """
        listed = {name: lock.models[name] for name in names if name in lock.models}
        needs = (need for each in listed.values() for need in each.needs.items())
        found, answers = cls(listed), {name_of(name): name for name in listed}
        for name, each in (*listed.items(), *sorted(needs, key=lambda need: need[1].code_only)):
            its_names = name_of(name), each.name or name_of(name)
            meant = next((answers[it] for it in its_names if it in answers), name)
            found.models.setdefault(meant, each)
            for it in its_names:
                answers.setdefault(it, meant)
        found.aliases.update({it: name for it, name in answers.items() if it != name_of(name)})
        return found

    def beyond(self, other: "ModelSet") -> "ModelSet":
        """What this set has that the other does not."""
        return ModelSet(
            {name: each for name, each in self.models.items() if other.models.get(name) != each},
            {it: name for it, name in self.aliases.items() if other.aliases.get(it) != name},
        )
