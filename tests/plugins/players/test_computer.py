import pytest

from plyground import Game, Position, Registry, SpecError, choose_move, play_game, play_match
from plyground_plugins.players.computer import Computer
from tests.support import ROOT, write

NIM = ROOT / "plugins/examples/nim/plyground_nim.py"


@pytest.fixture(scope="module")
def strangers():
    return Registry.load(sorted((ROOT / "tests/samples/plugins").glob("*.py")))


def share(upper, lower, board, registry, games=8):
    players = f"computer:level={upper}", f"computer:level={lower}"
    match = play_match(*players, board=board, games=games, seed=1, registry=registry)
    return match.score.share


@pytest.mark.parametrize("board", ["hex:size=5", "ultimate", "morris"])
def test_levels_rise_on_a_strangers_board(board, strangers):
    assert share(4, 1, board, strangers) >= 0.75


def test_without_an_evaluation_it_beats_minimax(strangers):
    players = "computer:level=5", "minimax:depth=2"
    match = play_match(*players, board="hex", games=2, seed=1, registry=strangers)
    assert match.score.wins == 2


@pytest.mark.parametrize("level", range(1, 7))
def test_on_a_board_with_an_engine_it_has_the_levels_of_minimax(level):
    position = Position.load("connect4", "4 4 3")
    for seed in range(3):
        ours = choose_move(f"computer:level={level}", position, seed=seed)
        assert ours == choose_move(f"minimax:level={level}", position, seed=seed)


def test_a_fixed_level_depends_on_its_turn_alone():
    game = Game("hex:size=5", seed=1)
    veteran = Computer(level=5, registry=Registry.load())
    for _ in range(4):
        choice = veteran(game.turn())
        assert choice == Computer(level=5, registry=Registry.load())(game.turn())
        game.apply(choice)


def test_a_fixed_level_is_the_same_whatever_engines_are_loaded(strangers):
    plugin = """
        from plyground import Engine, hookimpl

        class ForMorris(Engine):
            def accepts(self, board):
                return "hand" in board.view()

            def analyse(self, board, limit):
                return None

        @hookimpl
        def register_engines(register):
            register("mine", ForMorris())
        """
    with_engine = strangers.with_files([write("mine.py", plugin)])
    games = [
        play_game("computer:level=4", "random", board="morris", seed=1, max_plies=12, registry=each)
        for each in (strangers, with_engine)
    ]
    assert games[0].moves == games[1].moves


def test_it_is_perfect_at_a_small_game_that_random_games_misjudge():
    registry = Registry.load([NIM])
    for heaps, only_win in (("a=1,b=4,c=7", "c2"), ("a=2,b=4,c=7", "c1")):
        start = Position.load(f"nim:{heaps}", registry=registry)
        choice = choose_move("computer:seconds=60", start, seed=1, registry=registry)
        assert choice.move == only_win  # it leaves heaps that XOR to zero
        assert choice.info["value"] == "win"


def test_it_plays_the_move_of_an_engine_for_a_board_with_no_evaluation():
    plugin = """
        from plyground import Analysis, hookimpl

        @hookimpl
        def register_engines(register):
            register("corner", corner)

        def corner(board, limit):
            return Analysis(lines={"a1": ("a1",)}) if limit.seconds > 10 else None
        """
    registry = Registry.load([write("corner.py", plugin)])
    start = Position.load("hex", registry=registry)
    assert choose_move("computer:seconds=60", start, seed=1, registry=registry).move == "a1"


@pytest.mark.parametrize(
    ("spec", "told"), [("level=0", "from 1 to 10"), ("seconds=0", "more than 0")]
)
def test_a_bad_option_is_refused(spec, told):
    with pytest.raises(SpecError, match=told):
        play_game(f"computer:{spec}", "random", seed=1)
