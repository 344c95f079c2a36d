"""Where no sandbox starts: nothing runs, and the refusal names the cause and the ways out."""

import shlex
import sys
from pathlib import Path

import pytest

from plyground import PlygroundError, play_match
from plyground.isolation.obstacles import remedy
from plyground.testing import check_player
from tests.support import bot, run, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")

# From bubblewrap.c and network.c, in versions 0.6.1 and 0.9.0.
UID_MAP = "bwrap: setting up uid map: Permission denied"
LOOPBACK = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted"
NO_PERMISSION = "bwrap: No permissions to creating new namespace, likely because the kernel"
NO_SPACE = "bwrap: Creating new namespace failed: No space left on device"
EXCEEDED = (
    "bwrap: Creating new namespace failed: nesting depth or /proc/sys/user/max_*_namespaces "
    "exceeded (ENOSPC)"
)
NO_PROC = "bwrap: Can't mount proc on /newroot/proc: Operation not permitted"

APPARMOR = {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}
CLONE = "proc/sys/kernel/unprivileged_userns_clone"
DOCKER = {".dockerenv": ""}
CAUSES = ("AppArmor", "unprivileged_userns_clone=1", "max_user_namespaces=", "container", "0.6.1")


@pytest.mark.parametrize(
    ("said", "system", "cause"),
    [
        (UID_MAP, APPARMOR | {CLONE: "1\n"}, "AppArmor"),
        (LOOPBACK, APPARMOR, "AppArmor"),
        (NO_PERMISSION, {CLONE: "0\n"}, "unprivileged_userns_clone=1"),
        (NO_SPACE, {"proc/sys/user/max_user_namespaces": "0\n"}, "max_user_namespaces="),
        (EXCEEDED, DOCKER, "max_user_namespaces="),
        (NO_PERMISSION, DOCKER | APPARMOR | {CLONE: "1\n"}, "container"),
        (NO_PROC, {"run/.containerenv": ""}, "container"),
        ("bwrap: Unknown option --as-pid-1", DOCKER | APPARMOR, "0.6.1"),
        (NO_PROC, {CLONE: "1\n"}, None),
    ],
)
def test_the_one_cause_is_named(said, system, cause, monkeypatch):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    for path, text in system.items():
        write(f"root/{path}", text)
    told = remedy(said, "/usr/bin/bwrap", Path("root"))
    assert [each for each in CAUSES if each in told] == ([cause] if cause else [])


def test_apparmors_profile_is_for_the_real_program():
    Path("link").symlink_to(write("real/bwrap", ""))
    told = remedy(UID_MAP, "link", Path("root"))
    [echo] = [shlex.split(line) for line in told.splitlines() if "echo" in line]
    assert f'"{Path("real/bwrap").resolve()}" flags=(unconfined) {{ userns, }}' in echo[1]


def test_the_library_names_its_keyword(monkeypatch):
    file = bot("b.py", "", "open('ran', 'w')")
    monkeypatch.setenv("PATH", "nowhere")
    with pytest.raises(PlygroundError, match=r"(?s)apt install bubblewrap.*`sandbox=False`"):
        play_match(file, "random", sandbox=True, seed=1)
    assert not Path("ran").exists()
    check_player(file, games=1)  # the user's own file needs no bubblewrap


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ("check", "my class", "--games", "1"),
        ("tournament", "my class", "random", "--games", "2", "--seed", "1"),
        ("play", "my class/b.py", "random", "--seed", "1", "--sandbox"),
    ],
)
def test_nothing_runs_until_the_command_that_is_shown_is_typed(command):
    ran = Path("ran").absolute()
    bot("my class/b.py", "", f"open({str(ran)!r}, 'w')")
    Path(write("fake/bwrap", f"#!/bin/sh\necho '{NO_SPACE}' >&2; exit 1")).chmod(0o755)
    broken = {"PATH": str(Path("fake").absolute())}
    told = run(*command, env=broken, code=1).stderr
    assert "max_user_namespaces" in told
    assert "apt install" not in told
    assert not ran.exists()
    _, *again = shlex.split(told.splitlines()[-1])
    assert again[-1] == "--no-sandbox"
    run(*again, env=broken)
    assert ran.exists()
