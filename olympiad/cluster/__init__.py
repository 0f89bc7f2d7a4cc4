"""Reaching the Kubernetes cluster, and the marshal in it."""
