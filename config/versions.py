"""What is deployed unless the stack file says otherwise."""

SEAT_IMAGE = "quay.io/jupyter/pytorch-notebook:cuda12-2026-07-28"
