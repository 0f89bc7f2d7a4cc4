"""Running and scoring hand-ins in Kubernetes Jobs, and judging how each Job ended."""
