"""The names of container images, and the login to a private one's registry."""

import json
import re
from base64 import b64encode
from dataclasses import dataclass, replace

NEVER_SHARED = (
    "workers get a bundle's images from the servers, and RKE2 never passes on the tag `latest`"
)


@dataclass(frozen=True)
class Reference:
    registry: str
    repository: str
    version: str
    """A tag or a digest."""

    @classmethod
    def parse(cls, image: str) -> "Reference":
        """Complete an image's name by Docker's rules, as the kubelet does."""
        name, _, digest = image.partition("@")
        registry, slash, rest = name.partition("/")
        if not slash or not (re.search("[.:]", registry) or registry == "localhost"):
            registry, rest = "docker.io", name
        repository, _, tag = rest.partition(":")
        if registry == "docker.io" and "/" not in repository:
            repository = f"library/{repository}"
        return cls(registry, repository, digest or tag or "latest")

    @property
    def is_latest(self) -> bool:
        return self.version == "latest"

    @property
    def tagged(self) -> "Reference":
        """The name that the image has in a bundle, where a digest is written as a tag.

        RKE2 shares an imported image with other nodes only if it has a tag. It then gives the image
        its name by digest itself.
        """
        return replace(self, version=self.version.replace(":", "-"))

    def __str__(self) -> str:
        return (
            f"{self.registry}/{self.repository}{'@' if ':' in self.version else ':'}{self.version}"
        )


def docker_config(image: str, user: str, password: str) -> str:
    """A login to that image's registry, in the JSON that Docker, crane and the kubelet read."""
    registry = Reference.parse(image).registry
    key = "https://index.docker.io/v1/" if registry == "docker.io" else registry
    return json.dumps({"auths": {key: {"auth": b64encode(f"{user}:{password}".encode()).decode()}}})
