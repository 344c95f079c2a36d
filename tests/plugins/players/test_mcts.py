import pytest

from plyground import (
    Game,
    Position,
    Registry,
    SpecError,
    Turn,
    choose_move,
    load_board,
    play_game,
    play_match,
)
from plyground_plugins.players.mcts import Mcts
from tests.samples.reference import reachable, score, solution
from tests.support import ROOT, library, write


def mcts(**options):
    return Mcts(**options, registry=Registry())


def outcome_of(reference_score):
    return max(-1, min(1, reference_score))


def choice(player, board, seed=1):
    return player(Turn(board=board, side=board.to_move(), seed=seed))


def test_its_proofs_agree_with_the_reference_and_its_moves_keep_them():
    live = [board for board in reachable(load_board("tictactoe")) if not board.outcome()]
    for board in sorted(live, key=repr)[::30]:
        if len(board.legal_moves()) in range(2, 7):
            found = choice(mcts(simulations=10**6), board)
            assert found.info["value"] == solution(board)[0]
            assert outcome_of(score(board.play(found.move))) == outcome_of(score(board))


def test_visits_add_up_and_a_seed_fixes_the_move():
    board = Position.load("connect4", "4 4").board
    found = choice(mcts(simulations=200), board)
    assert sum(found.info["visits"].values()) == found.info["simulations"] == 200
    assert found.move == next(iter(found.info["visits"])) == found.info["line"][0]
    assert choice(mcts(simulations=200), board) == found


def test_one_simulation_is_enough_to_take_a_win():
    assert choice(mcts(simulations=1), Position.load("connect4", "121212").board).move == "1"


def test_under_the_clock_it_keeps_the_tree_of_the_expected_line():
    player = mcts(seconds=600)
    game = Game(moves="1 5", seed=1)
    first = player(game.turn())
    for move in first.info["line"][:2]:
        game.apply(move)
    assert player(game.turn()).info["reused"] > 0
    assert player(Game(moves="1 2 3 4", seed=1).turn()).info["reused"] == 0


def test_it_wins_where_a_side_moves_twice():
    registry = Registry.load([ROOT / "plugins/examples/kalah.py"])
    match = play_match(
        "mcts:simulations=60", "random", board="kalah:seeds=3", games=4, seed=1, registry=registry
    )
    assert match.score.wins == 4


@pytest.mark.parametrize("game", ["hex,board_size=5", "othello"])
def test_it_wins_openspiels_games_from_both_sides(game):
    library("pyspiel")
    board = f"openspiel:game={game}"
    assert play_match("mcts:simulations=60", "random", board=board, games=2, seed=1).score.wins == 2


def test_it_uses_the_playout_that_a_board_registers():
    plugin = """
        from plyground import hookimpl, load_board

        class LikesTheLastSquare:
            def move_keys(self, board, moves):
                return moves

            def run(self, board, rng, played):
                return 1.0 if board.view()["rows"][2][2] == "X" else 0.0

        @hookimpl
        def register_boards(register):
            register("odd", lambda: load_board("tictactoe"), playout=LikesTheLastSquare())
        """
    registry = Registry.load([write("odd.py", plugin)])
    start = Position.load("odd", registry=registry)
    assert choose_move("mcts:simulations=40", start, seed=1, registry=registry).move == "9"


def test_a_bad_limit_is_refused():
    with pytest.raises(SpecError, match="simulations must be more than 0"):
        play_game("mcts:simulations=0", "random", seed=1)
