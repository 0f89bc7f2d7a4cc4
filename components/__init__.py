"""The Pulumi components. They take plain values from the plan and never read Pulumi's config."""

from olympiad.components.addon import Addon, AddonArgs
from olympiad.components.backup import SecondCopy, SecondCopyArgs
from olympiad.components.charts import Charts, ChartsArgs
from olympiad.components.cluster import Connection, ConnectionArgs
from olympiad.components.hall import Hall, HallArgs
from olympiad.components.monitoring import Monitoring, MonitoringArgs
from olympiad.components.nfs_server import NfsServer, NfsServerArgs
from olympiad.components.rke2 import Rke2Args, Rke2Cluster
from olympiad.components.workstation import Workstation, WorkstationArgs

__all__ = [
    "Addon",
    "AddonArgs",
    "Charts",
    "ChartsArgs",
    "Connection",
    "ConnectionArgs",
    "Hall",
    "HallArgs",
    "Monitoring",
    "MonitoringArgs",
    "NfsServer",
    "NfsServerArgs",
    "Rke2Args",
    "Rke2Cluster",
    "SecondCopy",
    "SecondCopyArgs",
    "Workstation",
    "WorkstationArgs",
]
