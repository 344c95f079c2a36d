from pathlib import Path

import pytest

from plyground import Position, Registry, SpecError
from plyground.grading.gauntlet import baselines_of
from plyground.grading.rubric import read_rubric
from tests.support import bot, program, write

RUBRIC = """
board = "tictactoe"
games = 6

[[level]]
opponent = "random"
score = 0.5
points = 40.5
"""


def rubric_with(old, new, registry):
    assert old in RUBRIC
    return read_rubric(Path(write("r.toml", RUBRIC.replace(old, new))), registry)


def test_a_rubric_as_windows_saves_it(registry):
    plain = read_rubric(Path(write("a.toml", RUBRIC)), registry)
    Path("b.toml").write_bytes(RUBRIC.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_rubric(Path("b.toml"), registry) == plain
    assert plain.games == 6
    assert plain.levels[0].points == 40.5
    assert not plain.settings.allow_search


@pytest.mark.parametrize(
    ("old", "new", "clue"),
    [
        ("games = 6", "gmaes = 6", "did you mean 'games'"),
        ("games = 6", "games = 0", "games must be"),
        ("games = 6", "games = 7", "games must be even.*write 8"),
        ("games = 6", "games = '6'", "games must be a whole number"),
        ("games = 6", "move-time = -1", ": move-time must be"),
        ("games = 6", "allow-search = 'yes'", "true or false"),
        ("games = 6", "openings = 'none'", "openings: cannot read"),
        ("games = 6", "opening-plies = 9", "lower opening-plies"),
        ("games = 6", "games =", "line 3"),
        ("games = 6", f"seed = {2**63}", "seed is far too large"),
        pytest.param("games = 6", f"seed = 0x{'f' * 9000}", "too large", id="hexadecimal"),
        pytest.param("games = 6", f"seed = {'9' * 9000}", "r.toml", id="9000 digits"),
        ('"tictactoe"', "'go'", "board: there is no board"),
        ('board = "tictactoe"', "", 'names no board.*board = "'),
        ("score = 0.5", "score = 80", "level 1: score must be a share"),
        ("score = 0.5", "score = nan", "level 1: score must be a share"),
        ("points = 40.5", "", "level 1: it has no points"),
        ("points = 40.5", "points = nan", "points must be"),
        ("points = 40.5", "points = 1e308", "points must be"),
        pytest.param("points = 40.5", f"points = {10**400}", "too large", id="400 digits"),
        ("points = 40.5", "points = 40\ngames = 2", "move it above"),
    ],
)
def test_a_bad_rubric_names_its_key(old, new, clue, registry):
    with pytest.raises(SpecError, match=clue):
        rubric_with(old, new, registry)


@pytest.mark.parametrize(
    ("keys", "file", "content", "clue"),
    [
        ('board = "tictactoe"', "o.txt", "1 2\n1 4 2 5 3\n", "line 2: the game is already over"),
        ('board = "tictactoe"\nopening-plies = 1', "o.txt", "1 2 3 5 4 6 8 7\n", "opening-plies"),
        ('board = "chess"', "o.pgn", "1. e4 e5 *\n\n1. f3 e5 2. g4 Qh4# 0-1\n", "over"),
        ('board = "chess"', "o.pgn", "1. e4 e5 *\n\n1. e4 e4 *\n", "e4"),
    ],
)
def test_an_opening_that_cannot_be_played_is_refused(keys, file, content, clue, registry):
    write(file, content)
    with pytest.raises(SpecError, match=f"openings: .*{clue}"):
        rubric_with('board = "tictactoe"', f'{keys}\nopenings = "{file}"', registry)


@pytest.mark.parametrize("board", ["tictactoe", "connect4"])
def test_by_default_each_pair_of_games_has_a_position_of_its_own(board, registry):
    rubric = rubric_with('"tictactoe"\ngames = 6', f'"{board}"\ngames = 80', registry)
    start = Position.load(board)
    boards = [rubric.openings.of_game(n, start, rubric.seed, registry).board for n in range(80)]
    assert boards[::2] == boards[1::2]
    assert len({each.key() for each in boards}) == 40


def test_no_opening_plies_means_none(registry):
    rubric = rubric_with("games = 6", "opening-plies = 0", registry)
    assert rubric.openings.of_game(2, Position.load("tictactoe"), 0, registry).moves == ()


@pytest.mark.parametrize(
    ("opponent", "advice"),
    [
        ("minimax", "minimax:depth=4"),
        ("minimax:level=7", "a level up to 6"),
        ("minimax:threads=1", "minimax:depth=4"),
        ("minimax:depth=3,threads=2", "leave out threads"),
        ("minimax:depth=3,seconds=1", "no seconds"),
        ("mcts", "mcts:simulations="),
        ("mcts:simulations=9,seconds=1", "no seconds"),
        ("uci:run=./engine", "depth"),
        ("uci:depth=3,seconds=1,run=./engine", "seconds"),
    ],
)
def test_a_baseline_with_no_fixed_effort_is_refused(opponent, advice, registry):
    program("engine")
    with pytest.raises(SpecError, match=f"would not repeat.*{advice}"):
        baselines_of(rubric_with("random", opponent, registry))


@pytest.mark.parametrize(
    "opponent",
    [
        "minimax:level=6",
        "minimax:nodes=99",
        "mcts:simulations=9",
        "uci:depth=3,run=./engine",
        "own/",
    ],
)
def test_a_baseline_with_a_fixed_effort_is_the_instructors_own(opponent, registry):
    program("engine")
    bot("own/bot.py", "")
    [baseline] = baselines_of(rubric_with("random", opponent, registry))
    assert baseline.source.is_baseline
    assert not baseline.source.is_submission


def test_a_plugins_player_says_for_itself_whether_its_effort_is_fixed():
    plugin = """
        import plyground

        def thinker(rounds: int = 0):
            return lambda turn: turn.board.legal_moves()[0]

        @plyground.hookimpl
        def register_players(register):
            register("thinker", thinker, fixed_effort=lambda rounds: "" if rounds else "it ponders")
    """
    registry = Registry.load([write("plugin.py", plugin)])
    assert baselines_of(rubric_with("random", "thinker:rounds=2", registry))
    with pytest.raises(SpecError, match="it ponders"):
        baselines_of(rubric_with("random", "thinker", registry))
