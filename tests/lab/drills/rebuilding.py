"""Losing the whole cluster. The event folder and the share are all that is left."""

import os
import shutil


def replace_the_cluster(hall, supplies):
    """Pulumi's state is kept, and still describes the old one."""
    lab, state = hall.lab, hall.lab.folder / "state"
    shutil.move(lab.folder / "run/.pulumi", state)
    lab.start(supplies, port=lab.port, owner=os.getpid())
    shutil.move(state, lab.folder / "run/.pulumi")
    hall.event.pulumi.install_plugin("kubernetes", lab.folder / "run/provider")
