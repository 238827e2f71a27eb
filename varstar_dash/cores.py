"""How much of the machine this process may use."""

import os


def usable_cores() -> int:
    """Return the cores that this process may run on, which in a container are not all there are."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1
