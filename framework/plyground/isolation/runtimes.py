"""What the runtimes of other languages need: to be told the memory cap, and to find their files.

They size their heaps from the machine's memory, and so would let garbage pile up far past the cap
before they collected it.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path

_OUTSIDE_THE_HEAP = 48  # megabytes, for code and stacks
_HEAP_SHARE = 0.8  # of the rest, since a collector has tables of its own
_JAVA_NOTICE = re.compile(rb"Picked up JAVA_TOOL_OPTIONS: -Xmx\d+m[^\n]*\n")
_JAVA = ("../lib", "../conf", "java", "javac", "jar")
_PARTS = {  # by a program's name, from its folder
    "java": _JAVA,
    "javac": _JAVA,
    "node": ("../lib",),
    "go": ("../pkg", "../src", "../lib", "../go.env", "../VERSION"),
    "dotnet": ("host", "shared", "sdk", "sdk-manifests", "packs"),
}


def parts_of(program: Path) -> list[Path]:
    """The real file of a runtime that may be installed anywhere, and the rest that it needs.

    Empty for any other program, since what lies beside that may be private.
    """
    real = program.resolve()
    if real.name not in _PARTS or real.parent.parent == Path.home():
        return []
    parts = (Path(os.path.normpath(real.parent / part)) for part in _PARTS[real.name])
    return [real, *filter(Path.exists, parts)]


def with_heap_limits(variables: Mapping[str, str], memory: int) -> dict[str, str]:
    """An environment for a bot that has `memory` megabytes. Whatever the user has set wins."""
    heap = int((memory - _OUTSIDE_THE_HEAP) * _HEAP_SHARE)
    told = {"GOMEMLIMIT": f"{heap}MiB", "DOTNET_GCHeapHardLimit": f"{heap << 20:#x}", **variables}
    options = {"JAVA_TOOL_OPTIONS": f"-Xmx{heap}m", "NODE_OPTIONS": f"--max-old-space-size={heap}"}
    for name, option in options.items():
        told[name] = f"{option} {variables.get(name, '')}".strip()  # the last one counts
    return told


def without_notices(printed: bytes) -> bytes:
    """Without the line in which Java says that it was told, which is no part of a bot's log."""
    return _JAVA_NOTICE.sub(b"", printed)
