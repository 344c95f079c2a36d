"""Adding up the numbers in players' infos."""

import json
import random
from pathlib import Path

from plyground import Choice, play_game, play_match
from plyground.cli.output import explain_ending, show_totals
from plyground.stats.totals import Totals
from plyground.storage.store import Store


def saying(info):
    def spender(turn):
        return Choice(turn.board.legal_moves()[0], info)

    return spender


def first_move(turn):
    return turn.board.legal_moves()[0]


def test_each_player_has_the_sums_of_its_own_moves():
    # Between these two, whoever starts wins with its fourth move.
    match = play_match(saying({"tokens": 10, "cost": 0.1}), first_move, games=2, seed=1)
    assert match.totals == {"spender": {"cost": 0.7, "tokens": 70}, "first_move": {}}
    assert match.to_json()["totals"] == match.totals
    twins = play_match(saying({"tokens": 1}), saying({"tokens": 100}), seed=1)
    assert twins.totals == {"spender (A)": {"tokens": 4}, "spender (B)": {"tokens": 300}}


def test_only_plain_numbers_of_a_sane_size_count():
    odd = {"flag": True, "nan": float("nan"), "inf": float("inf"), "huge": 1e308, "long": 10**400}
    odd |= {"text": "3", "nested": {"tokens": 1}, "none": None, "k" * 101: 1, "refund": -2}
    assert play_match(saying(odd), first_move, seed=1).totals["spender"] == {"refund": -8}


def test_a_searchs_report_is_not_summed_but_a_bots_own_keys_are():
    match = play_match("minimax:depth=2", "mcts:simulations=20", seed=1)
    assert any(info["nodes"] for info in match.games[0].infos[::2])
    assert not any(match.totals.values())
    assert play_match(saying({"nodes": 2}), first_move, seed=1).totals["spender"] == {"nodes": 8}


def test_no_order_changes_the_sums_or_which_keys_are_kept():
    games = [{"cost": cost} for cost in (1e16, 1.0, -1e16, 0.25)]
    games += [{f"k{number:03}": 1} for number in range(150)] * 2
    for seed in range(5):
        random.Random(seed).shuffle(games)
        totals = Totals(["a"])
        for amounts in games:
            totals.add("a", amounts)
        assert totals.to_json()["a"] == {"cost": 1.25} | {f"k{n:03}": 2 for n in range(99)}


def test_a_reply_that_ends_the_game_is_kept_shown_and_counted(capsys):
    for move in ("nowhere", None):
        player = lambda turn, move=move: Choice(move, {"tokens": 5})  # noqa: E731
        match = play_match(first_move, player, seed=1)
        assert match.totals["<lambda>"] == {"tokens": 5}
        with Store(None, write=True) as store:
            store.add(match.games)
            [(_, stored)] = store.games("games")
        written = stored.to_json()
        assert (written["last_info"], written["last_side"]) == ({"tokens": 5}, 1)
        explain_ending(stored.result(), stored)
        assert '{"tokens": 5}' in capsys.readouterr().out


def test_a_store_keeps_the_sums_of_infos_that_it_has_no_room_for():
    wordy = saying({"tokens": 1, "thought": "x" * 7000})
    game = play_game(wordy, wordy, board="connect4", seed=1)
    with Store(Path("a.db"), write=True) as store:
        store.add([game])
        [(_, stored)] = store.games("games")
    assert stored.infos[-1] is None
    totals = Totals("ab")
    totals.add_game(stored, "ab")
    assert totals.to_json() == {"a": {"tokens": 10}, "b": {"tokens": 9}}


def test_the_table_is_narrow_and_keys_stay_text(capsys):
    keys = json.loads('["\\u001b[2J", "[/bold]", "\\ud800", "a", "b", "c", "d", "e"]')
    show_totals({"ada": dict.fromkeys(keys, 1234567), "idle": {}})
    shown = capsys.readouterr().out
    assert "\x1b" not in shown
    assert "[/bold]" in shown
    assert shown.count("1,234,567") == 6
    assert "2 more" in shown
    assert "idle" not in shown
