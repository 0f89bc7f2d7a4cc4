"""A real Kubernetes cluster on one Linux machine, for the demo and the tests.

The Pulumi program knows nothing of it: it sees a kubeconfig, a folder and a certificate.
"""
