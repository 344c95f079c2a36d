"""Every recorded release still holds; and each of these guards fails when it should.

The records were amended where CHANGELOG.md lists a change: some defaults, and the seeded games of
tournaments that take a folder.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.release import runs
from tests.release.surface import breaks, surface
from tests.support import BUF, ROOT, tool

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/surface.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text("utf-8"))


@each_release
def test_no_name_parameter_hook_or_flag_is_lost(release):
    assert list(breaks(recorded(release, "surface"), surface())) == []


@pytest.mark.parametrize(
    ("release", "name"),
    [(release, name) for release in RELEASES for name in recorded(release, "runs")],
    ids=lambda value: getattr(value, "name", value),
)
def test_json_keys_and_seeded_games_stay(release, name):
    assert list(runs.differences(recorded(release, "runs")[name], runs.outputs(name))) == []


@pytest.mark.parametrize(
    ("target", "value", "complaint"),
    [
        ("plyground.__all__", ["Board"], "plyground.solve is gone"),
        ("plyground.other", lambda player: 0, "plyground.other: side is gone"),
        ("plyground.other", lambda side, more: 0, "plyground.other: more is new, and required"),
        ("plyground.load_board", lambda *, spec, registry=None: 0, "spec has moved"),
        ("plyground.load_board", lambda spec, *, registry=1: 0, "the default of registry was"),
        ("plyground.SpecError.exit_code", 3, "exit_code was 2, and is 3"),
        ("plyground.Board.__abstractmethods__", {"key"}, "Board key is new, and required"),
        ("plyground.registry.hooks.game_finished", None, "hook game_finished game is gone"),
        ("plyground.cli.commands.scores.scores", lambda yes=False: 0, "scores --reset is gone"),
    ],
)
def test_the_surface_guard_can_fail(target, value, complaint, monkeypatch):
    monkeypatch.setattr(target, value)
    assert complaint in "\n".join(breaks(recorded(RELEASES[0], "surface"), surface()))


@pytest.mark.parametrize(
    ("old", "new"),
    [('"draws"', '"drawn"'), ('["5", ', '["4", '), ('"assisted": 0', '"assisted": false')],
)
def test_the_json_guard_can_fail(old, new):
    released = recorded(RELEASES[0], "runs")
    assert list(runs.differences(released, json.loads(json.dumps(released).replace(old, new))))


@pytest.mark.install
@each_release
def test_buf_accepts_the_protos_and_refuses_a_lost_field(release):
    def buf(protos):
        command = [tool("npx"), *BUF, "breaking", protos, "--against", release / "protos.binpb"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    done = buf(ROOT / "protos")
    assert done.returncode == 0, done.stdout + done.stderr
    [proto] = Path(shutil.copytree(ROOT / "protos", "protos")).rglob("*.proto")
    proto.write_text(proto.read_text().replace("string view_json", "bytes view"))
    assert "view_json" in buf("protos").stdout
