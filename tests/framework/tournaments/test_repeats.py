"""Games that repeat each other make no claim."""

from plyground import GameRecord, play_match, run_tournament
from plyground.stats.repeats import Repeats

BOARD = "gomoku"
SCATTERED = [f"{column}{row}" for row in (1, 3, 7) for column in "acegi"]


def along(row, *, last_by_chance=False):
    """A bot that plays along the edge for a while, and then makes a line in one row."""

    def choose_move(turn):
        legal = turn.board.legal_moves()
        wins = [move for move in legal if turn.board.play(move).outcome()]
        if wins and last_by_chance:
            return turn.rng.choice(wins)
        plan = ["a9", "c9", "e9", "g9", "i9", "a7"] + [f"{column}{row}" for column in "cdefg"]
        return next(move for move in [*plan, *legal] if move in legal)

    return choose_move


def aimless(turn):
    return next(move for move in SCATTERED if move in turn.board.legal_moves())


def games(*sizes):
    lines = [GameRecord(board="", players=(), seed=0, moves=(n,)) for n in range(len(sizes))]
    return [game for game, size in zip(lines, sizes, strict=True) for _ in range(size)]


def independent_games(records):
    repeats = Repeats()
    for record in records:
        repeats.add(record)
    return repeats.independent()


def test_games_count_as_their_lines_or_as_fewer_if_one_line_prevails():
    assert independent_games(games(*[1] * 30)) == 30
    assert independent_games(games(20, 20)) == 2
    assert independent_games(games(97, 1, 1, 1)) == 1
    assert independent_games([]) == 0


def test_a_choice_between_two_winning_moves_does_not_make_forty_games_count():
    entrants = [along(5, last_by_chance=True), aimless]
    table = run_tournament(entrants, board=BOARD, games=40, seed=1, opening_plies=0)
    [score] = table.rows[0].against.values()
    assert score.wins == 40
    assert score.distinct == 4
    assert score.counted == 2
    assert table.rows[0].close_to_next
    assert "repeat too much" in table.comparison


def test_the_same_games_against_copies_of_one_bot_are_no_surer_than_against_one():
    entrants = [along(5), *[aimless] * 6]
    table = run_tournament(entrants, board=BOARD, games=2, seed=1, opening_plies=0, gauntlet=True)
    assert table.rows[0].wins == 12
    assert table.rows[0].close_to_next


def test_a_store_counts_games_as_a_match_does():

    def first(turn):
        return turn.board.legal_moves()[0]

    def last(turn):
        return turn.board.legal_moves()[-1]

    flags = {"games": 60, "seed": 1, "opening_plies": 1}
    [stored] = run_tournament([first, last], **flags).rows[0].against.values()
    assert stored.counted == play_match(first, last, **flags).score.counted
    assert stored.counted < stored.distinct <= 18
