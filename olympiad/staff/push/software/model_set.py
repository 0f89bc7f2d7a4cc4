"""The models that a seat has at one time, and the other names by which they can be loaded. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from olympiad.staff.push.software.lock import Lock, LockedModel, LockedTask
from olympiad.staff.push.software.models import name_of


@dataclass(frozen=True)
class ModelSet:
    models: dict[str, LockedModel] = field(default_factory=dict)
    """The models, by the name that the stack file uses, or that the model which needs them uses."""
    aliases: dict[str, str] = field(default_factory=dict)
    """For each other name of a model, its key in `models`."""

    @classmethod
    def of(cls, lock: Lock | LockedTask, names: Sequence[str]) -> "ModelSet":
        """The set of the listed models, and of the models that those need.

        If a needed model is also listed, under any of its names, the listed revision is used.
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
        """The models and aliases that this set has and the other does not."""
        return ModelSet(
            {name: each for name, each in self.models.items() if other.models.get(name) != each},
            {it: name for it, name in self.aliases.items() if other.aliases.get(it) != name},
        )
