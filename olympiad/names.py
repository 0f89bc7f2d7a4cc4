"""What things are called inside the cluster. Components create them; operations look for them."""

NAMESPACE = "olympiad"
"""The namespace of the seats, which holds nothing else."""
SYSTEM_NAMESPACE = "olympiad-system"
"""The namespace of the marshal and whatever else serves the seats."""
ADDON_NAMESPACE = "olympiad-addons"
"""The namespace of the organiser's own services."""
MONITORING_NAMESPACE = "olympiad-monitoring"
GPU_NAMESPACE = "gpu-operator"

APP_LABEL = "app.kubernetes.io/name"
PART_LABEL, OURS = "app.kubernetes.io/part-of", "olympiad"
"""The label, and its value, on every object that Pulumi makes."""
MANAGER = "pulumi.com/patchFieldManager"
SEAT_LABEL = "olympiad/seat"
POOL_LABEL = "olympiad/pool"
ROLE_LABEL = "olympiad/role"
REVISION = "olympiad/revision"
"""On the marshal's pods."""
MONITORING_LABEL = "olympiad/monitoring"
"""The label on the server that keeps the metrics in `MONITORING_FOLDER`."""
MONITORING_FOLDER = "/var/lib/olympiad/monitoring"

BORROWED = "olympiad-borrowed"
"""The priority class of seats that are not guaranteed."""
TRAEFIK_NAMES = ["rke2-traefik", "traefik"]

WORKSTATION = "workstation"
FOLDER_MAKER, IMAGE_KEEPER, FIRST_PULL = "folder-maker", "image-keeper", "first-pull"
GATE, STEWARD, WARDEN = "gate", "steward", "warden"
GATE_PORT = 8080

NO_WAIT = "OLYMPIAD_NO_WAIT"
"""The environment variable that makes a deployment end as soon as its objects exist."""
MARKED = "OLYMPIAD_MARKED"
"""The environment variable that tells the program that `olympiad` started it, and will make up for
it if it is killed.
"""
OVERRIDE = "OLYMPIAD_OVERRIDE"
"""The environment variable that holds the reason for deploying in spite of a running round."""
