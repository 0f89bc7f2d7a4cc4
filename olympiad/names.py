"""What things are called inside the cluster. Components create them; operations look for them."""

NAMESPACE = "olympiad"
"""The seats, and nothing else."""
SYSTEM_NAMESPACE = "olympiad-system"
"""What serves the seats."""

APP_LABEL = "app.kubernetes.io/name"
SEAT_LABEL = "olympiad/seat"
POOL_LABEL = "olympiad/pool"

WORKSTATION = "workstation"
IMAGE_KEEPER = "image-keeper"
FOLDER_MAKER = "folder-maker"
