"""`computer` finds a board's best approved model, and no file there can spoil a game."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from plyground import Registry, SpecError
from plyground.bots.bundle import Bundle
from plyground.models.finding import approved_model, default_place, latest_model
from plyground.models.format import Totals
from tests.framework.models.support import (
    FAILED,
    PASSED,
    new_model,
    plugin,
    registered,
    same_weights,
    save,
    with_weights,
)
from tests.support import run

MISERE = "Outcome(side,", "Outcome(1 - side,"
SHIPPING = registered('models=["models/five.npz", "models/six.npz"]')


def train(registry, spec="pairs", match=PASSED, positions=100, path=None):
    saved = new_model(spec, registry)
    latest = with_weights(saved.latest, positions)
    saved = replace(saved, latest=latest, totals=Totals(positions=positions)).after_match(match)
    return latest, save(path or default_place(spec, registry), saved, registry)


def shipping():
    registry = plugin(SHIPPING)
    Path("game/models").mkdir()
    train(registry, "pairs:size=5", positions=9000, path="game/models/five.npz")
    train(registry, positions=500, path="game/models/six.npz")
    return registry


def test_a_running_program_notices_each_new_model_and_loads_it_once(home):
    registry = plugin()
    assert approved_model("pairs", registry) is None
    with pytest.raises(SpecError, match=r"plyground train --board pairs --plugin .*pairs.py$"):
        latest_model("pairs", registry)

    untested, path = train(registry, match=FAILED)
    assert path == home / "models" / "plugins" / "pairs.npz"
    assert approved_model("pairs", registry) is None
    assert same_weights(latest_model("pairs", registry).model, untested)

    for positions in (200, 300):
        model, _ = train(registry, positions=positions)
        found = approved_model("pairs:size=6", registry)
        assert same_weights(found.model, model)
        assert approved_model("pairs:fen=X..O..", registry) is found
    assert approved_model("pairs:size=5", registry) is None


def test_boards_of_one_name_keep_their_own_models(caplog):
    usual, misere = plugin(), plugin(MISERE, folder="misere")
    _, first = train(usual)
    assert approved_model("pairs", misere) is None
    assert "is stale" in caplog.text
    assert "may be for another plugin's pairs" in caplog.text
    assert "delete" not in caplog.text

    caplog.clear()
    with caplog.at_level("INFO", "plyground"):
        default_place("pairs", misere, quiet=True)
        assert not caplog.text
        default_place("pairs", misere)
        assert "a new model is begun" in caplog.text
    _, second = train(misere)
    assert (first.name, second.name) == ("pairs.npz", "pairs.2.npz")
    for registry, path in ((usual, first), (misere, second), (plugin(folder="moved"), first)):
        assert approved_model("pairs", registry).path == default_place("pairs", registry) == path
    assert "not being used" not in caplog.text


def test_a_bundled_board_has_another_place_than_a_plugins_of_its_name(home):
    assert default_place("hex:swap=false,size=9", Registry.load()) == home / "models/hex-size=9.npz"
    theirs = plugin(('"pairs"', '"hex"'))
    assert default_place("hex:size=9", theirs) == home / "models/plugins/hex-size=9.npz"


def test_a_shipped_model_serves_until_the_user_has_trained_for_longer(caplog):
    registry = shipping()
    assert approved_model("pairs:size=5", registry).path.name == "five.npz"
    assert approved_model("pairs:size=4", registry) is None
    assert latest_model("pairs", registry).path.name == "six.npz"

    _, own = train(registry, positions=499)
    assert approved_model("pairs", registry).path.name == "six.npz"
    assert latest_model("pairs", registry).path == own
    train(registry, positions=501)
    assert approved_model("pairs", registry).path == own
    assert not caplog.text


def test_a_damaged_model_is_one_warning_and_the_next_best_plays(caplog):
    registry = shipping()
    _, own = train(registry, positions=501)
    os.truncate(own, 500)
    for _ in range(2):
        assert approved_model("pairs", registry).path.name == "six.npz"
    assert caplog.text.count(f"{own} is damaged") == 1
    with pytest.raises(SpecError, match="is damaged"):
        latest_model("pairs", registry)
    assert default_place("pairs", registry) == own


def test_a_shipped_model_that_is_missing_is_a_warning(caplog):
    assert approved_model("pairs", plugin(registered('models="lost.npz"'))) is None
    assert f"cannot read {Path('game/lost.npz').absolute()}" in caplog.text


def test_a_shipped_model_travels_with_its_plugin(tmp_path):
    (file,) = shipping().files
    copy = Bundle.of_plugin(file).unpack(tmp_path / "worker")
    found = approved_model("pairs", Registry.load([copy]))
    assert found.path == tmp_path / "worker" / "models" / "six.npz"


def test_a_process_that_must_play_alike_everywhere_finds_none(monkeypatch):
    registry = shipping()
    monkeypatch.setattr(Registry, "finds_models", False)
    assert approved_model("pairs", registry) is None


def test_a_board_with_no_model_costs_no_heavy_import():
    script = """if True:
        import sys, plyground
        from plyground.models.finding import approved_model
        print(approved_model("tictactoe", plyground.Registry.load()))
        print({"numpy", "msgspec"} & set(sys.modules))
    """
    assert run(command=[sys.executable, "-c", script]).stdout.split() == ["None", "set()"]
