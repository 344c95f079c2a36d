import pytest

from plyground import Game, Position, SpecError, choose_move, play_game, play_match


def move_of(player, board, moves, seed):
    return choose_move(player, Position.load(board, moves), seed=seed).move


def test_level_one_takes_its_wins_mostly_blocks_and_stays_near_the_stones():
    seeds = range(40)
    assert {move_of("minimax:level=1", "connect4", "121212", seed) for seed in seeds} == {"1"}
    blocks = [move_of("minimax:level=1", "connect4", "12121", seed) == "1" for seed in seeds]
    assert 25 < sum(blocks) < 40
    for seed in seeds[:10]:
        reply = move_of("minimax:level=1", "gomoku", "h8", seed)
        assert reply[0] in "fghij"
        assert 6 <= int(reply[1:]) <= 10


def test_a_higher_level_wins():
    match = play_match("minimax:level=4", "minimax:level=1", board="connect4", games=10, seed=1)
    assert match.score.share >= 0.8


def test_the_menus_usual_opponent_stops_a_straight_row():
    for seed in range(3):
        game = Game("gomoku", seed=1)
        for move in ("h8", "i8", "j8", "k8", "l8"):
            if move not in game.position.board.legal_moves():
                break
            game.apply(move)
            assert game.outcome() is None
            game.apply(choose_move("minimax:level=6", game.position, seed=seed))


@pytest.mark.parametrize(
    ("board", "moves", "blocks"),
    [
        ("connect4", "44553", {"2", "6"}),
        ("mnk:width=9,height=9,k=6", "b5 a1 c5 a9 d5 i1 e5 i9 f5", {"a5", "g5"}),
    ],
)
def test_facing_two_threats_it_blocks_one(board, moves, blocks):
    for player in ("minimax:seconds=30", "minimax:level=6", "minimax:depth=2"):
        assert {move_of(player, board, moves, seed) for seed in range(4)} <= blocks


@pytest.mark.parametrize(
    ("spec", "told"), [("level=11", "from 1 to 10"), ("level=3,depth=2", "one or the other")]
)
def test_a_bad_level_is_refused(spec, told):
    with pytest.raises(SpecError, match=told):
        play_game(f"minimax:{spec}", "random", seed=1)
