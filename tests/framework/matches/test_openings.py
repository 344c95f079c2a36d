from pathlib import Path

import pytest

from plyground import Position, Registry, SpecError, load_board, play_match, run_tournament
from plyground.matches.openings import Openings
from tests.support import run_json, write


def test_openings_are_taken_in_order_by_pairs():
    Path("book.csv").write_bytes(b'\xef\xbb\xbf# a note\r\n4,4\r\n\r\n"1 2 3"\r\n77')
    games = play_match(
        "random", "random", board="connect4", games=8, openings="book.csv", seed=1
    ).games
    starts = ["".join(game.moves[: game.opening_plies]) for game in games]
    assert starts == ["44", "44", "123", "123", "77", "77", "44", "44"]
    options = {"board": "connect4", "openings": "book.csv", "out": "t.db", "games": 2, "seed": 1}
    run_tournament(["random", "sensible"], **options)
    assert run_json("replay", "--file", "t.db")["moves"][:2] == ["4", "4"]
    write("book.csv", "4")
    with pytest.raises(SpecError, match="`openings` has changed"):
        run_tournament(["random", "sensible"], **options)


@pytest.mark.parametrize(
    ("text", "clue"), [("5\n5 5", "line 2: move 2"), ("14253", "over"), ("#", "no openings")]
)
def test_a_bad_file_of_openings(text, clue):
    with pytest.raises(SpecError, match=clue):
        play_match("random", "random", openings=write("book", text))


@pytest.mark.slow
def test_an_impossible_opening_is_refused_after_a_short_trial(monkeypatch):
    start = Position.load("mnk:width=26,height=26,k=26")
    kind, played = type(load_board("mnk")), []
    play = kind.play
    monkeypatch.setattr(kind, "play", lambda *move: played.append(1) or play(*move))
    for plies in (677, 1000):
        with pytest.raises(SpecError, match="lower `opening_plies`"):
            Openings.given(start, plies, None, Registry.load())
    assert len(played) == 2 * 37 * 26 * 26  # whole games, until 25,000 moves are played
