"""Making Python quick for a program that declares thousands of resources."""

import atexit
import gc


def collect_less_garbage() -> None:
    """Search for garbage seldom, since nearly all that the program makes lives until it ends.

    Call it before Pulumi's SDK is imported, which is when most objects are made.
    """
    gc.set_threshold(500_000, 50)
    atexit.register(gc.freeze)
