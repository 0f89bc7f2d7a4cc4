"""An event folder whose stack points at a lab."""

import json
import secrets
import shutil
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from olympiad.config.stack.load import PROJECT, SECRET_KEY
from olympiad.errors import OlympiadError
from olympiad.lab import authority
from olympiad.lab.cluster import Lab
from olympiad.lab.engine import Engine
from olympiad.lab.hardware import Hardware
from olympiad.lab.layout import DOMAIN, OUTSIDE
from olympiad.lab.supplies.images import MARSHAL_IMAGE, SEAT_IMAGE
from olympiad.staff.client.visit import Visit

STACK = "lab"


@dataclass(frozen=True)
class LabEvent:
    lab: Lab

    @property
    def folder(self) -> Path:
        return self.lab.folder / "event"

    @property
    def stack_file(self) -> Path:
        return self.folder / f"Pulumi.{STACK}.yaml"

    @property
    def authority(self) -> Path:
        return self.folder / "ca.pem"

    @property
    def pulumi(self) -> Engine:
        return Engine(self.lab, self.folder)

    def prepare(self, hardware: Hardware, seats: int) -> None:
        """Write the event folder. Its secret and certificate are made only once, since they must
        outlive a cluster as the homes do.
        """
        self.folder.mkdir(exist_ok=True)
        shutil.copy(str(files("olympiad") / "program/__main__.py"), self.folder)
        project = {"name": PROJECT, "runtime": "python", "backend": {"url": self.pulumi.backend}}
        (self.folder / "Pulumi.yaml").write_text(json.dumps(project))
        (self.folder / "activate").write_text(self.pulumi.activation)
        if not (self.folder / "tls.key").exists():
            authority.issue(self.folder, DOMAIN)
        if not self.pulumi.passphrase.exists():
            self.pulumi.passphrase.write_text(secrets.token_hex(32))
        self.pulumi.install_plugin("kubernetes", self.lab.folder / "run/provider")
        self.pulumi.run("stack", "select", "--create", STACK)
        if SECRET_KEY not in self.stack_file.read_text():
            self.pulumi.run("config", "set", "--secret", "secret", stdin=secrets.token_hex(32))
        self.set(
            event={"name": "Demo", "domain": DOMAIN, "port": self.lab.port},
            cluster={"kubeconfig": str(self.lab.kubeconfig)},
            pools={"simulated": hardware.pool},
            seats={"count": seats, "image": SEAT_IMAGE, **hardware.seat},
            versions={"marshalImage": MARSHAL_IMAGE},
            storage={"hostPath": {"path": str(self.lab.share), "shared": True}},
            tls={"certificate": "tls.pem", "key": "tls.key", "authority": "ca.pem"},
            network={"outside": f"{OUTSIDE}:6443"},
        )

    def set(self, **sections: Mapping[str, object] | list[Any]) -> None:
        """Change these keys of these sections, and leave the rest of the stack file."""
        yaml = YAML()
        document = yaml.load(self.stack_file)
        for name, values in sections.items():
            if isinstance(values, list):
                document["config"][f"{PROJECT}:{name}"] = values
            else:
                document["config"].setdefault(f"{PROJECT}:{name}", {}).update(values)
        yaml.dump(document, self.stack_file)

    def outputs(self) -> Any:
        return json.loads(self.pulumi.run("stack", "output", "--json", "--show-secrets"))

    def visit(self, url: str, seconds: float = 60) -> Visit:
        """Open a visit to a seat once it answers. Traefik learns of a seat a moment after it is
        ready.
        """
        visit = Visit(url, ssl.create_default_context(cafile=self.authority))
        deadline = time.monotonic() + seconds
        while not visit.answers():
            if time.monotonic() > deadline:
                raise OlympiadError(f"{url} has not answered for {seconds:.0f} s")
            time.sleep(0.25)
        return visit
