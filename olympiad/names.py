"""What things are called inside the cluster. Components create them; operations look for them."""

NAMESPACE = "olympiad"
"""The seats, and nothing else."""
SYSTEM_NAMESPACE = "olympiad-system"
"""What serves the seats."""
ADDON_NAMESPACE = "olympiad-addons"
"""The organiser's own services."""
MONITORING_NAMESPACE = "olympiad-monitoring"
GPU_NAMESPACE = "gpu-operator"

APP_LABEL = "app.kubernetes.io/name"
PART_LABEL, OURS = "app.kubernetes.io/part-of", "olympiad"
"""On every object that Pulumi makes."""
MANAGER = "pulumi.com/patchFieldManager"
SEAT_LABEL = "olympiad/seat"
POOL_LABEL = "olympiad/pool"
ROLE_LABEL = "olympiad/role"
REVISION = "olympiad/revision"
"""On the marshal's pods."""
MONITORING_LABEL = "olympiad/monitoring"
"""On the server that keeps the metrics, in MONITORING_FOLDER."""
MONITORING_FOLDER = "/var/lib/olympiad/monitoring"

BORROWED = "olympiad-borrowed"
"""The priority class of seats that are not guaranteed."""
TRAEFIK_NAMES = ["rke2-traefik", "traefik"]

WORKSTATION = "workstation"
FOLDER_MAKER, IMAGE_KEEPER, FIRST_PULL = "folder-maker", "image-keeper", "first-pull"
GATE, STEWARD, WARDEN = "gate", "steward", "warden"
GATE_PORT = 8080

NO_WAIT = "OLYMPIAD_NO_WAIT"
"""In the environment, it has a deployment end as soon as its objects exist."""
MARKED = "OLYMPIAD_MARKED"
"""In the environment of a run that `olympiad` started, and so makes up for if it is killed."""
OVERRIDE = "OLYMPIAD_OVERRIDE"
"""In the environment, the reason to deploy in spite of a running round."""
