"""Stored games count only while their players play as they did, which a `revision` tells."""

import hashlib

import pytest

from plyground import Registry, Spec, play_match

GAMES = ("connect4", "checkers", "othello", "mnk:width=8,height=8,k=5")
LEVELS = [f"minimax:level={level}" for level in range(1, 7)]
COMPUTER = [f"computer:level={level}" for level in range(1, 7)]

# For each player: the specs and boards to try, its revision, and a digest of the moves.
PINNED = [
    ([*LEVELS, "minimax:depth=2"], GAMES, 2, "cea310b90776"),
    (COMPUTER, ("connect4", "hex:size=5", "mnk:width=8,height=8,k=4"), 1, "ba216f483ddb"),
    (["mcts:simulations=10"], ("connect4", "checkers", "hex:size=5"), 2, "52e5709cf598"),
    (["sensible"], GAMES, 1, "aecb6ff98395"),
    (["random"], GAMES, 1, "46aa87592943"),
    (["tactician"], ("tictactoe",), 1, "ae215bf0913a"),
]


@pytest.mark.parametrize(("specs", "boards", "revision", "digest"), PINNED)
def test_a_player_whose_moves_change_has_a_new_revision(specs, boards, revision, digest):
    moves = []
    for seed, spec in enumerate(specs):
        for board in boards:
            match = play_match(spec, spec, board=board, seed=seed, max_plies=12)
            moves += match.games[0].moves
    found = hashlib.sha256(" ".join(moves).encode()).hexdigest()[:12]

    name = Spec.name_of(specs[0])
    advice = f"raise the revision of {name} where it is registered, and pin both numbers here"
    assert found == digest, advice
    assert Registry.load().players[name].revision == revision, advice
