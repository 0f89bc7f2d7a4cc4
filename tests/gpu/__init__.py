"""The tests that need one NVIDIA card and no cluster.

They run on a bare GPU machine with no network, by `python3 -m pytest tests/gpu`. So they import
only pytest, the standard library, and files of ours that need no more. A test that needs PyTorch
or root is skipped without it.
"""
