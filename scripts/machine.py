"""Describe the machine on which something is measured."""

import platform
import re
from importlib import metadata
from pathlib import Path

import psutil


def machine(libraries: list[str]) -> dict[str, object]:
    """The hardware, and the versions of Python and of the given libraries."""
    info = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    return {
        "processor": names[0] if names else platform.processor(),
        "cores": psutil.cpu_count(),
        "memory_gib": round(psutil.virtual_memory().total / 2**30),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "libraries": {name: metadata.version(name) for name in libraries},
    }
