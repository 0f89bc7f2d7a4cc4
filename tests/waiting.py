import time


def eventually(condition, seconds=120, pause=0.2):
    __tracebackhide__ = True  # So that pytest names the line that waited.
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return result
