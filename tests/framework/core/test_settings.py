import json
import shutil
import sys
from pathlib import Path

import pytest

import plyground
from plyground import SpecError
from plyground.core.settings import DESCRIPTIONS, GameClock, Limits, MatchSettings
from tests.support import bot, run, run_json

UNUSUAL = {
    "move_time": 2,
    "clock": "60+0.5",
    "grace": 0,
    "startup_time": 30,
    "max_plies": 9,
    "memory": 512,
    "isolate": True,
    "sandbox": False,
    "forfeit_unreachable": True,
}


def test_type_checkers_know_a_keyword_for_every_flag():
    assert set(Limits.__annotations__) == {
        name for name, description in DESCRIPTIONS.items() if description.has_flag
    }


def test_the_stored_format():
    settings = MatchSettings.from_keywords(**UNUSUAL)
    written = (
        '{"move-time": 2.0, "clock": "60+0.5", "grace": 0.0, "startup-time": 30.0, "max-plies": 9,'
        ' "memory": 512, "isolate": true, "sandbox": false, "forfeit-unreachable": true,'
        ' "allow-search": true}'
    )
    assert json.loads(written).items() <= settings.to_json().items()  # a new limit may add a key
    assert MatchSettings.from_json(json.loads(written)) == settings
    assert settings.clock == GameClock(60, 0.5)


def test_a_limit_that_a_store_leaves_out_has_its_default():
    assert MatchSettings.from_json({"move-time": 10, "board": "chess"}) == MatchSettings()


def test_only_what_was_changed_becomes_a_flag():
    assert MatchSettings().as_arguments() == []
    assert " ".join(MatchSettings.from_keywords(**UNUSUAL).as_arguments()) == (
        "--move-time 2.0 --clock 60+0.5 --grace 0.0 --startup-time 30.0 --max-plies 9 --memory 512 "
        "--isolate --no-sandbox --forfeit-unreachable"
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("move_time", 0),
        ("move_time", None),
        ("move_time", True),
        ("grace", float("nan")),
        ("max_plies", 1.5),
        ("memory", 1),
        ("sandbox", "no"),
    ],
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(SpecError, match=f"`{name}` must be"):
        MatchSettings.from_keywords(**{name: value})


@pytest.mark.slow
def test_one_new_field_gives_a_flag_a_keyword_a_stored_key_and_a_reproducing_command():
    copy = Path("copy/plyground").absolute()
    shutil.copytree(Path(plyground.__file__).parent, copy)
    file = copy / "core/settings.py"
    toy = '    toys: int = _Count("How many toys.", (0, 9)).with_default(0)\n'
    file.write_text(file.read_text().replace("    private: tuple", toy + "    private: tuple"))
    env = {"PYTHONPATH": str(copy.parent)}

    for command in ("play", "tournament", "compare", "audit", "check"):
        assert "How many toys." in run(command, "--help", env=env).stdout
    broken = bot("b.py", "return 'nonsense'")
    [game] = run_json("play", broken, "random", "--toys", 3, "--seed", 1, env=env)["games"]
    assert "--toys 3" in game["fault"]["reproduce"]
    tournament = ("tournament", "random", "sensible", "--games", 2, "--seed", 1, "--out", "t.db")
    run(*tournament, "--toys", 3, env=env)
    assert "--toys" in run(*tournament, "--toys", 4, env=env, code=2).stderr
    script = "import plyground; print(plyground.play_game('random', 'random', seed=1, toys=3))"
    assert "GameRecord" in run("-c", script, command=[sys.executable], env=env).stdout
