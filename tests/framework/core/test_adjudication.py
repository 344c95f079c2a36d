"""Games that end because both players' scores agree."""

import math
import random
from pathlib import Path

import pytest

from plyground import Analysis, Choice, Game, Position, SpecError, choose_move, play_game
from plyground.core.adjudication import Adjudication
from plyground.core.settings import MatchSettings
from plyground.storage.rows import MAX_INFO_BYTES, from_row, to_row
from tests.support import bot, program, run, run_json, write

BOTH = "resign=0.9/3,draw=0.05/2/4"


def ending(scores, rules=BOTH, board="gomoku", opening="", **limits):
    """The winner, the reason and the length of a game whose moves have these scores."""
    settings = MatchSettings.from_keywords(adjudicate=rules, **limits)
    game = Game(board, opening, settings=settings)
    for score in scores:
        game.apply(Choice(game.legal_moves[0], {"score": score}))
        if outcome := game.outcome():
            return outcome.winner, outcome.reason, len(game.moves)
    return None


def test_a_win_needs_both_sides_to_agree_for_so_many_moves_each():
    assert ending([0.9, -0.9] * 9) == (0, "adjudication", 6)
    assert ending([-1, 1] * 9) == (1, "adjudication", 6)
    assert ending([0.5, -0.9, 0.9, -0.9, 0.9, -0.9, 0.9]) == (0, "adjudication", 7)


@pytest.mark.parametrize(
    "pair", [(0.98, 0.98), (-0.98, -0.98), (1, -0.89), (0.89, -1), (1, 0), (0, -1), (0.051, 0)]
)
def test_there_is_no_result_from_a_disagreement_and_so_none_from_a_lie(pair):
    assert ending(pair * 12) is None


@pytest.mark.parametrize(
    "odd", [None, math.nan, math.inf, "0", "1", True, False, [0], {}, 900, 1.01, 10**400]
)
def test_what_is_no_score_is_not_0_or_1(odd):
    assert Analysis.from_info({"score": odd}) is None
    assert ending([odd, 0] * 6) is None
    assert ending([odd, -1] * 6) is None


def test_a_bound_is_no_score_and_a_proof_is_one():
    assert Analysis.from_info({"score": 0.95, "bound": "lower"}) is None
    found = Analysis.from_info({"value": "loss", "plies": 4, "depth": 9})
    assert (found.score, found.plies, found.depth) == (-1, 4, 9)
    assert Analysis.from_info({"score": 0, "depth": True}).depth == 0


@pytest.mark.parametrize("lapse", [None, 0.3, 0.95])
def test_one_move_that_does_not_agree_restarts_the_count_for_both(lapse):
    assert ending([1, -1, 1, -1, 1, lapse, *[1, -1] * 9]) == (0, "adjudication", 12)


def test_a_draw_waits_for_its_move_number_in_which_book_moves_count():
    assert ending([0.05, -0.05] * 9) == (None, "adjudication", 8)
    assert ending([0] * 9, opening="h8 h9") == (None, "adjudication", 8)
    assert ending([0] * 9, opening="h8 h9 h10 h11 h12 h13 h14 h15") == (None, "adjudication", 12)


def test_either_rule_may_be_left_out():
    assert ending([0] * 20, "resign=0.9/3") is None
    assert ending([1, -1] * 10, "draw=0/1") is None
    assert ending([0] * 20, "draw=0/1") == (None, "adjudication", 2)


def test_the_boards_rules_come_first_and_the_move_limit_last():
    game = Game("tictactoe", "1 4 2", settings=MatchSettings.from_keywords(adjudicate="draw=0/1"))
    for move in "53":
        game.apply(Choice(move, {"score": 0}))
    assert (game.outcome().winner, game.outcome().reason) == (0, "made_a_line")
    assert ending([1, -1] * 3, max_plies=6) == (0, "adjudication", 6)


def test_it_agrees_with_counting_forwards_when_a_side_may_move_twice_running():
    rules, rng, called = Adjudication.parse("resign=0.9/2"), random.Random(1), 0
    for _ in range(300):
        movers, infos, counts = [], [], [0, 0]
        while min(counts) < 2 and len(movers) < 12:
            assert rules.outcome(movers, infos) is None
            side, agrees = rng.randrange(2), rng.random() < 0.8
            movers.append(side)
            infos.append({"score": (-1, 1)[side]} if agrees else None)
            counts[side] += 1
            if not agrees:
                counts = [0, 0]
        if min(counts) == 2:
            called += 1
            assert rules.outcome(movers, infos).winner == 1
    assert called > 100


@pytest.mark.parametrize(
    ("text", "clue"),
    [
        *[(text, "such as resign=0.9/3") for text in ("", True, "resign", "resign=0.9", "win=1/1")],
        *[(text, "such as") for text in ("resign=nan/3", "resign=-0.9/3", "draw=0/1,draw=0/2")],
        ("resign=600/3", "not in centipawns"),
        ("resign=0.9/0", "at least 1 move"),
        *[(text, "below 1") for text in ("resign=0/3", "draw=1/8/40", "resign=0.1/3,draw=0.2/3")],
    ],
)
def test_bad_rules(text, clue):
    with pytest.raises(SpecError, match=clue):
        play_game("random", "random", adjudicate=text)


def test_the_rules_are_stored_in_one_spelling():
    settings = MatchSettings.from_keywords(adjudicate="draw=.00001/8/40, resign=0.90/3")
    assert settings.to_json()["adjudicate"] == "resign=0.9/3,draw=1e-05/8/40"
    assert MatchSettings.from_json(settings.to_json()) == settings


def test_a_bot_file_and_a_program_are_adjudicated_and_told_and_the_game_is_stored():
    header = "from plyground import Choice\ndef on_game_end(record, side):\n"
    header += "    open('told', 'w').write(f'{record.winner} {record.reason}')"
    ada = bot("ada.py", "return Choice(turn.board.legal_moves()[0], {'score': 0.95})", header)
    bob = program(
        "bob", "print('move', turn['legal'][0], 'score=-1 depth=4', flush=True); continue"
    )
    shown = run("play", ada, bob, "--board", "connect4", "--adjudicate", BOTH).stdout
    assert "wins (adjudication)" in shown
    assert Path("told").read_text() == "0 adjudication"
    game = run_json("replay")
    assert (game["winner"], game["reason"], game["plies"]) == (0, "adjudication", 6)
    assert game["infos"][1]["depth"] == 4
    assert game["spent"][1] == {}


def test_a_rubric_cannot_have_it():
    write("rubric.toml", f'board = "tictactoe"\nadjudicate = "{BOTH}"\n')
    bot("subs/ada.py", "")
    assert "adjudicate" in run("grade", "subs", "--rubric", "rubric.toml", code=2).stderr


def test_a_search_with_nothing_to_go_by_gives_no_score(monkeypatch):
    position = Position.load("connect4")
    monkeypatch.delattr(
        next(c for c in type(position.board).mro() if "evaluate" in vars(c)), "evaluate"
    )
    assert "score" not in choose_move("minimax:depth=2", position).info


def test_a_store_keeps_every_score_of_a_game_whose_infos_do_not_fit():
    game = Game("gomoku")
    for ply in range(20):
        info = {"score": ply / 100, "depth": ply, "value": "?" * 2500, "remark": "?" * 2500}
        game.apply(Choice(game.legal_moves[0], info))
    row = to_row(game.record())
    assert MAX_INFO_BYTES - 5100 < len(row["infos"]) < MAX_INFO_BYTES + 500
    assert from_row(row).infos[-1] == {"score": 0.19, "depth": 19}
