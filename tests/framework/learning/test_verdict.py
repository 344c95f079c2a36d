"""What training says of `computer` is what `computer` does."""

import shutil
from pathlib import Path

import pytest

from plyground import Adviser, Position
from plyground.files.places import models_folder
from plyground.learning.matches import Tally
from plyground.learning.verdict import verdict
from plyground.models.finding import default_place
from tests.framework.models.support import FAILED, PASSED, new_model, plugin, registered, save
from tests.support import write

WON, LOST = Tally([(1.0, 1.0)] * 5), Tally([(0.0, 0.0)] * 5)


def judged(file, tally, registry, *, matches=None, against_approved=None):
    spec, is_default_file = "pairs", file is None
    saved = new_model(spec, registry)
    for match in matches or [PASSED if tally is WON else FAILED]:
        saved = saved.after_match(match)
    file = save(file or default_place(spec, registry), saved, registry)
    start = Position.load(spec, registry=registry)
    return verdict(start, file, tally, against_approved, registry, is_default_file=is_default_file)


def in_use(registry):
    trained = Adviser("pairs", registry=registry).trained
    return trained and trained.file


def test_a_winner_in_the_data_folder_is_used():
    registry = plugin()
    is_used, words = judged(None, WON, registry)
    assert is_used and in_use(registry)
    assert "plyground play human computer --board pairs --plugin" in words


@pytest.mark.parametrize(
    ("tally", "cause"),
    [(LOST, "did not beat"), (Tally([(1.0, 0.5)]), "may be luck"), (Tally([]), "untested")],
)
def test_any_other_is_not(tally, cause):
    registry = plugin()
    is_used, words = judged(None, tally, registry)
    assert not (is_used or in_use(registry))
    assert cause in words and "plyground play human learned --board pairs" in words


def test_weights_that_won_before_stay_in_use():
    registry = plugin()
    is_used, words = judged(None, LOST, registry, matches=[PASSED, FAILED])
    assert not is_used and in_use(registry)
    assert words.startswith("`computer` keeps the file's earlier weights")


def test_where_the_openings_decide_every_game_it_does_not_ask_for_more_training():
    _, words = judged(None, Tally([(1.0, 0.0), (0.5, 0.5)] * 10), plugin())
    assert "perfectly" in words and "train it further" not in words


def test_a_file_elsewhere_is_used_once_it_is_copied_as_told():
    registry = plugin()
    is_used, words = judged("mine.npz", WON, registry)
    assert not (is_used or in_use(registry))
    assert "learned:model=mine.npz" in words and words.startswith("The model is approved")
    place = words.partition("copy the file to ")[2].splitlines()[0]
    shutil.copy("mine.npz", place)
    assert in_use(registry) == Path(place)


@pytest.mark.parametrize(("tally", "against_approved"), [(LOST, None), (WON, LOST)])
def test_a_file_that_lost_is_not_to_be_copied_over_a_winner(tally, against_approved):
    registry = plugin()
    judged(None, WON, registry)
    is_used, words = judged("mine.npz", tally, registry, against_approved=against_approved)
    assert not is_used and "copy" not in words and "train it further" in words


def test_a_file_that_lost_leaves_the_data_folder_alone():
    judged("mine.npz", LOST, plugin())
    assert not models_folder().exists()


def test_a_winner_elsewhere_begins_no_model_beside_a_stale_one(caplog):
    caplog.set_level("INFO", "plyground")
    judged(None, WON, plugin())
    _, words = judged("mine.npz", WON, plugin(("XX", "XXX"), folder="later"))
    assert "pairs.2.npz" in words and "is begun" not in caplog.text


def test_a_shipped_model_with_more_training_is_named():
    registry = plugin(registered('models=["long.npz"]'))
    save("game/long.npz", new_model("pairs", registry, 10**6).after_match(PASSED), registry)
    is_used, words = judged(None, WON, registry)
    assert not is_used and str(in_use(registry)) in words and "long.npz" in words


def test_an_engine_comes_first():
    engine = """
        from plyground import Engine, hookimpl

        class Any(Engine):
            def accepts(self, board):
                return True

            def analyse(self, board, limit):
                return None

        @hookimpl
        def register_engines(register):
            register("any", Any())
    """
    registry = plugin().with_files([write("engine.py", engine)])
    is_used, words = judged(None, WON, registry)
    assert not is_used and "has an engine" in words


@pytest.mark.parametrize("answer", ["None", "Analysis(lines={board.legal_moves()[0]: ()})"])
def test_an_engine_that_is_a_function_comes_first_only_if_it_plays_the_board(answer):
    engine = f"""
        from plyground import Analysis, hookimpl

        @hookimpl
        def register_engines(register):
            register("mine", lambda board, limit: {answer})
    """
    is_used, _ = judged(None, WON, plugin().with_files([write("engine.py", engine)]))
    assert is_used == (answer == "None")
