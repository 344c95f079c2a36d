"""Why a sandbox does not start here, and the one change that would let it."""

import os
import re
import shlex
from pathlib import Path

_CONTAINER_MARKS = (".dockerenv", "run/.containerenv", "run/systemd/container")
_APPARMOR = "kernel.apparmor_restrict_unprivileged_userns"
_CLONE = "kernel.unprivileged_userns_clone"
_MAX_NAMESPACES = "user.max_user_namespaces"

# What bubblewrap says. AppArmor lets it make a namespace, and then denies its first act there.
_FIRST_ACT_DENIED = re.compile(r"setting up [ug]id map: Permission denied|RTM_NEW(ADDR|LINK)")
_NOT_ALLOWED = re.compile(r"No permissions? to creat|namespace failed: Operation not permitted")
_TOO_MANY = re.compile(r"namespace failed: .*(ENOSPC|No space left)")
_DENIED = re.compile(r"No permission|not permitted|Permission denied")


def remedy(said: str, bubblewrap: str, root: Path = Path("/")) -> str:
    """Say what to do about a `bubblewrap` that failed, and `said` why. `root` is the system's."""
    apparmor = _sysctl(_APPARMOR, root)
    if _FIRST_ACT_DENIED.search(said) and apparmor != "0":
        return _apparmor_remedy(bubblewrap)
    if _TOO_MANY.search(said) or _sysctl(_MAX_NAMESPACES, root) == "0":
        return _sysctl_remedy(_MAX_NAMESPACES, 15000)
    if not _DENIED.search(said):
        return "It needs bubblewrap 0.6.1 or later, and a kernel with user namespaces."
    if _sysctl(_CLONE, root) == "0":
        return _sysctl_remedy(_CLONE, 1)
    if _is_a_container(root):
        return (
            "This is a container, and it does not let a sandbox be made inside it. "
            "Run Plyground outside it."
        )
    if apparmor == "1":
        return _apparmor_remedy(bubblewrap)
    if _NOT_ALLOWED.search(said) and _sysctl(_CLONE, root) is None:
        return (
            "This system does not let you make user namespaces. Ask its administrator to allow "
            f"them; on some kernels the setting is {_CLONE}."
        )
    return "Something on this system denies bubblewrap; `sudo dmesg` may say what."


def _apparmor_remedy(bubblewrap: str) -> str:
    program = Path(bubblewrap).resolve()  # AppArmor knows a program by its real path
    profile = f'abi <abi/4.0>, profile bwrap "{program}" flags=(unconfined) {{ userns, }}'
    return (
        f"AppArmor keeps it from user namespaces ({_APPARMOR}), as on Ubuntu 24.04.\n"
        "This profile allows them to bubblewrap alone:\n"
        f"  echo {shlex.quote(profile)} | sudo tee /etc/apparmor.d/bwrap\n"
        "  sudo apparmor_parser -r /etc/apparmor.d/bwrap"
    )


def _sysctl_remedy(name: str, value: int) -> str:
    return (
        f"The setting {name} keeps it from user namespaces. To change that:\n"
        f"  echo {name}={value} | sudo tee /etc/sysctl.d/60-bubblewrap.conf\n"
        "  sudo sysctl --system"
    )


def _sysctl(name: str, root: Path) -> str | None:
    """Read one of the kernel's settings. Return None if this kernel does not have it."""
    try:
        return root.joinpath("proc/sys", *name.split(".")).read_text().strip()
    except OSError:
        return None


def _is_a_container(root: Path) -> bool:
    if "KUBERNETES_SERVICE_HOST" in os.environ:
        return True
    return any((root / mark).exists() for mark in _CONTAINER_MARKS)
