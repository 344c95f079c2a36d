import copy
import pickle
import random
import re
import sys

import pytest

from plyground import Outcome, Position, Registry, SpecError, load_board, solve
from plyground.testing import check_board
from plyground_plugins.games.openspiel import games
from plyground_plugins.games.openspiel.board import NAMES_ARE_FIXED, TEXT_IS_WHOLE
from plyground_plugins.games.openspiel.parameters import PARAMETERS
from tests.support import library, run_json, write

SMALL = {
    "go": ",board_size=4",
    "cursor_go": ",board_size=3",
    "amazons": ",board_size=6",
    "chinese_checkers": ",max_moves=20",
    "lines_of_action": ",max_game_length=40",
    "quoridor": ",board_size=3",
    "breakthrough": ",rows=4,columns=3",
    "clobber": ",rows=3,columns=3",
    "connect_four": ",rows=3,columns=3,x_in_row=3",
    "gomoku": ",size=3,connect=3",
    "havannah": ",board_size=2,swap=true",
    "hex": ",board_size=3,swap=true",
    "mnk": ",m=3,n=3,k=3",
    "y": ",board_size=4",
}


@pytest.fixture(autouse=True)
def pyspiel():
    return library("pyspiel")


def small(game):
    return load_board(f"openspiel:game={game}{SMALL.get(game, '')}")


def test_every_game_keeps_the_contract_and_ends_as_openspiel_says(pyspiel, capfd):
    for game in games.playable():
        board, rng = small(game), random.Random(1)
        state = board.state()
        first, boards = state.current_player(), [board]
        while not state.is_terminal():
            assert board.to_move() == (state.current_player() != first), game
            action = rng.choice(state.legal_actions())
            board = board.play(board.parse_move(state.action_to_string(action)))
            state.apply_action(action)
            boards.append(board)
        assert board.outcome().winner == {1: 0, -1: 1, 0: None}[state.returns()[first]], game
        assert board.outcome().reason, game
        assert board.state().history() == state.history()
        late = boards[-2]
        for twin in (pickle.loads(pickle.dumps(late)), copy.deepcopy(late)):
            assert twin == late
            assert twin.key() == late.key()
            assert twin.view() == late.view()
        if game not in ("chess", "crazyhouse", "shogi", "hive", "xiangqi"):  # their games are long
            check_board(boards[-10:][0], games=1)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("game", sorted(TEXT_IS_WHOLE))
def test_equal_keys_have_equal_futures(game):
    rng, seen, met = random.Random(1), {}, 0

    def ending(board):
        dice, facts = random.Random(0), []
        while not board.outcome():
            facts.append((board.to_move(), board.legal_moves()))
            board = board.play(dice.choice(board.legal_moves()))
        return facts, board.outcome()

    for _ in range(3000):
        board = small(game)
        while not board.outcome() and len(board.actions) < 12:
            board = board.play(rng.choice(board.legal_moves()[:3]))
            if (earlier := seen.setdefault(board.key(), board)) != board:
                assert ending(earlier) == ending(board)
                met += 1
                break
        if met == 3:
            return
    pytest.fail("no position was reached in two ways")


@pytest.mark.parametrize("game", sorted(NAMES_ARE_FIXED))
def test_remembered_names_are_those_of_the_position(game):
    for seed in range(3):
        board, rng = small(game), random.Random(seed)
        while not board.outcome():
            state = board.state()
            names = [state.action_to_string(action) for action in state.legal_actions()]
            assert board.legal_moves() == tuple("_".join(re.findall(r"[^ ,()]+", n)) for n in names)
            board = board.play(rng.choice(board.legal_moves()))


@pytest.mark.parametrize(
    "options",
    [
        "hex,board_size=2,swap=true",
        "havannah,board_size=2,swap=true",
        "y,board_size=4",
        "tic_tac_toe",
        "go,board_size=3",
        "breakthrough,rows=4,columns=3",
        "antichess",  # OpenSpiel's player 1 starts
    ],
)
def test_a_playout_is_a_whole_legal_game_with_its_result(options):
    playout = Registry.load().boards["openspiel"].playout
    start = load_board(f"openspiel:game={options}")
    for seed in range(12):
        board = start.play(start.legal_moves()[0]) if seed % 2 else start
        played, again = ([], []), ([], [])
        points = playout.run(board, random.Random(seed), played)
        assert (playout.run(board, random.Random(seed), again), again) == (points, played)
        while legal := board.legal_moves():
            moves = dict(zip(playout.move_keys(board, legal), legal, strict=True))
            board = board.play(moves[played[board.to_move()].pop(0)])
        assert played == ([], [])
        assert points == {0: 1, 1: 0, None: 0.5}[board.outcome().winner]


def test_a_key_holds_what_the_text_does_not():
    # The squares and counters are the same, but other positions count as repeated.
    one, two = (
        Position.load("openspiel:game=chess", f"N{a}3 N{a}6 N{home}1 N{home}8").board
        for a, home in ("fg", "cb")
    )
    assert one.view()["text"] == two.view()["text"]
    assert one.key() != two.key()


def test_a_view_has_every_default_from_the_start():
    board = load_board("openspiel:game=mnk,m=6")
    assert board.view()["parameters"] == {"m": 6, "n": 15, "k": 5}


def test_known_values():
    assert solve(load_board("openspiel:game=tic_tac_toe")).value == "draw"
    # Bouton: the first player loses exactly when the piles' exclusive or is 0.
    for piles, value in (("1-2-3", "loss"), ("1-2-4", "win")):
        board = load_board(f"openspiel:game=nim,pile_sizes={piles},is_misere=no")
        assert solve(board).value == value


def test_specs_and_moves_are_written_one_way():
    position = Position.load("openspiel:komi=5,board_size=09,game=go", ["d4", "W e5", "pass"])
    assert position.spec == "openspiel:game=go,board_size=9,komi=5.0"
    assert position.moves == ("B_d4", "W_e5", "B_PASS")
    assert position.board.move_for(0) == "W_a1"
    assert Position.load("openspiel:game=nim", ["pile:2, take:1;"]).moves == ("pile_2_take_1",)


def test_oware_ends_where_openspiel_would_fail():
    board = load_board("openspiel:game=oware,num_houses_per_player=12,num_seeds_per_house=12")
    endings = set()
    for seed in range(12):
        rng, end = random.Random(seed), board
        while end.legal_moves():
            end = end.play(rng.choice(end.legal_moves()))
        endings.add(end.outcome())
    assert Outcome(None, "move_limit") in endings


@pytest.mark.parametrize(
    ("options", "clue"),
    [
        ("kuhn_poker", "has chance and hides information"),
        ("matrix_rps", "is not played in turns"),
        ("cliff_walking", "is not for two players and is not zero-sum"),
        ("efg_game", "from a file"),
        ("efg_game,filename=x", "no option 'filename'"),
        ("misere", "wraps another game"),
        ("chess,chess960=true", "random set-up"),
        ("quoridor,players=4", "two players"),
        ("go(board_size=9)", "as options"),
        ("tictactoe", "did you mean 'tic_tac_toe'"),
        ("go,size=9", "go has no option 'size'; choose from board_size, komi"),
        (
            "go,colour=9",
            "no option 'colour'; choose from board_size, handicap, komi, max_game_length$",
        ),
        ("othello,rows=4", "it takes none"),
        ("go,board_size=20", "2 to 19"),
        ("go,board_size=9,handicap=2", "board_size is 19"),
        ("gomoku,dims=3", "1,000 points"),
        ("hex,num_rows=3,swap=true", "square"),
        ("checkers,columns=12", "square"),
        ("nim,pile_sizes=", "such as 1-3-5-7"),
    ],
)
def test_refusals(options, clue, capfd):
    with pytest.raises(SpecError, match=clue):
        load_board(f"openspiel:game={options}")
    assert capfd.readouterr().err == ""


def test_the_parameters_are_openspiels_own(pyspiel):
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    for game, parameters in PARAMETERS.items():
        defaults = kinds[game].parameter_specification
        assert {name: each.kind for name, each in parameters.items()} == {
            name: type(defaults[name]) for name in parameters
        }


def test_the_family_is_what_openspiel_has_with_its_own_defaults(pyspiel):
    listed = {
        game.spec.partition("=")[2]: game for game in Registry.load().boards["openspiel"].games()
    }
    assert list(listed) == games.playable()
    for name, game in listed.items():
        assert 2 <= game.rules.count(". ") + 1 <= 3, name
        actual = pyspiel.load_game(name).get_type().parameter_specification
        for option in game.options.values():
            if option.default is not None:
                assert str(actual[option.name]).replace(";", "-") == str(option.default), name
    assert list(listed["go"].options) == ["board_size", "komi", "handicap", "max_game_length"]
    form = {"board_size": "7", "num_rows": "none", "swap": "false"}
    assert listed["hex"].spec_with(form) == "openspiel:game=hex,board_size=7"


def test_a_spec_has_its_games_title():
    describe = Registry.load().boards.describe
    assert describe("openspiel:board_size=9,game=go").title == "Go"
    assert describe("openspiel:game=hex").title == "Hex (OpenSpiel)"
    assert describe("hex:size=5").title == "Hex"


def test_the_list():
    listed = {each["game"]: each for each in run_json("openspiel")["games"]}
    assert len(listed) == 31
    assert listed["twixt"]["parameters"] == {"board_size": "5 to 24"}


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(SpecError, match=r"pip install .*\[openspiel\]"):
        load_board("openspiel:game=hex,board_size=17", registry=Registry.load())
    games.listed.cache_clear()
    go = Registry.load().boards.describe("openspiel:game=go")
    games.listed.cache_clear()
    assert go.title == "Go"
    assert 'pip install ".[openspiel]"' in go.problem


def test_its_names_step_aside():
    plugin = """
        from plyground import hookimpl, load_board
        @hookimpl
        def register_boards(register): register("openspiel", lambda: load_board("tictactoe"))
        @hookimpl
        def register_commands(register): register("openspiel", lambda: print("mine"))
    """
    registry = Registry.load([write("mine.py", plugin)])
    assert load_board("openspiel", registry=registry) == load_board("tictactoe")
    assert not registry.commands["openspiel"].is_bundled
