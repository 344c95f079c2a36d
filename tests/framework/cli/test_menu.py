"""What the menu offers. The terminal's tests play through it."""

import io

from plyground import Game, Registry
from plyground.cli.menu import Menu
from plyground.files.places import scores_file
from plyground.storage import saved_games
from plyground.storage.store import Store
from tests.support import ROOT, library, run, write

PLUGIN = """
    from plyground import hookimpl, load_board

    def noughts():
        "A game for small children."
        return load_board("tictactoe")

    def climber(level: int = 2):
        return lambda turn: turn.board.legal_moves()[0]

    @hookimpl
    def register_boards(register):
        register("oxo", noughts, title="Noughts and Crosses")

    @hookimpl
    def register_players(register):
        register("climber", climber, title="Climber", levels={1: "Low", 2: "High"})
    """


def test_a_plugins_titles_and_levels_are_offered_and_can_be_typed():
    answers = ["computer", "noughts", "climber, level 2", "climber", "n", "exit"]
    told = run("--plugin", write("mine.py", PLUGIN), input="\n".join(answers)).stdout
    words = " ".join(told.split())
    assert "Noughts and Crosses (oxo) A game for small children" in words
    assert "Climber, level 1 (climber:level=1) Low" in words
    assert "learned" not in words
    assert "climber:level=2 (X) against climber (O)" in words


def test_the_default_game_comes_first_and_plugins_last():
    told = run("--plugin", write("mine.py", PLUGIN), input="\nquit\nexit\n").stdout
    games = told.partition("Which game?\n")[2].partition("\nOr type")[0].splitlines()
    assert "tictactoe" in games[0]
    assert "oxo" in games[-1]


COMMANDS = """
    from plyground import hookimpl

    def broken(what: int | str = 0):
        "Typer has no flag for two types."

    def greet():
        print("Hello from the plugin.")

    @hookimpl
    def register_commands(register):
        register("broken", broken, menu="Break something")
        register("greet", greet, menu="Greet me")
    """


def test_a_broken_command_hides_only_itself():
    shown = run("--plugin", write("mine.py", COMMANDS), input="greet\nexit\n")
    assert "Break something" not in shown.stdout
    assert "Hello from the plugin." in shown.stdout
    assert "its command 'broken'" in shown.stderr


NUMBERED = """
    from plyground import hookimpl, load_board

    @hookimpl
    def register_boards(register):
        register("oxo", lambda: load_board("tictactoe"), move_number=lambda board, ply: "1.")
    """


def test_a_plugins_games_are_listed_as_the_command_lists_them():
    plugin = ("--plugin", write("mine.py", NUMBERED))
    run(*plugin, "play", "minimax", "minimax", "--board", "oxo", "--seed", 1)
    assert "oxo from mine.py, 5 moves" in run(*plugin, "games").stdout
    assert "oxo from mine.py, 5 moves" in run(*plugin, input="past\nquit\nexit\n").stdout


def words_after(answers, *arguments):
    shown = run(*arguments, input="\n".join([*answers, "quit", "exit"]))
    return " ".join(f"{shown.stdout} {shown.stderr}".split())


def test_every_bundled_game_and_example_has_a_title_and_rules():
    examples = [ROOT / f"plugins/examples/{name}.py" for name in ("kalah", "morris", "ultimate")]
    games = [entry for entry in Registry.load(examples).boards if not entry.family]
    assert len(games) >= 11
    for entry in games:
        assert entry.title != entry.name
        assert len(entry.summary.rstrip(".")) <= 60  # or the list cuts it short
        assert entry.help.split("\n\n")[1].count(". ") >= 1


def test_a_game_is_explained_and_drawn_and_the_computer_is_the_usual_opponent():
    told = words_after(["1", "hex:size=2", "", "Ada", "red", "quit"])
    before_the_game = told.partition("How strong an opponent?")[0]
    assert "must join the top to the bottom" in before_the_game
    assert "a b " in before_the_game
    assert "10 Computer, level 10" in told
    assert "minimax:level" not in told
    assert "Ada (Red, X) against computer:level=6" in told


FAMILY = """
    from plyground import GameInfo, Option, hookimpl, load_board

    def lines(game: str, k: int = 2, decks: int = 1):
        "Games of lines."
        return load_board(f"mnk:k={k}")

    def sized(width: int, height: int):
        return load_board(f"mnk:width={width},height={height}")

    GAMES = [
        GameInfo(spec="lines:game=b", title="Pairs", rules="Make two.",
                 options={"k": Option("k", int, default=2)}),
        GameInfo(spec="lines:game=a", title="Alone", rules="", problem="install the solo pack"),
        GameInfo(spec="lines:game=c", title="Sized", rules="Not the board of that name."),
    ]

    @hookimpl
    def register_boards(register):
        register("lines", lines, title="Line Games", family=lambda: GAMES)
        register("sized", sized, title="Any Size")
    """


def test_a_familys_games_are_picked_by_name_and_show_only_their_own_options():
    answers = ["1", "line", "pa", "quit", "1", "pairs", "quit", "1", "alone", "1"]
    told = words_after(answers, "--plugin", write("mine.py", FAMILY))
    assert "Which game from Line Games? 1 Alone 2 Pairs" in told
    assert told.count("Pairs Make two. Options: k=2") == 2
    assert "decks" not in told
    assert "Error: install the solo pack" in told


def test_options_with_no_default_are_asked_for():
    answers = ["3", "sized", "", "5", "1", "", "", "n"]
    told = words_after(answers, "--plugin", write("mine.py", FAMILY))
    assert "width: width: 5 height: 1" in told
    assert "a b c d e" in told
    assert "random (X) against sensible (O)" in told


def test_openspiels_go_is_picked_by_name():
    library("pyspiel")
    told = words_after(["1", "go"])
    assert "board_size=19" in told
    assert "num_rows" not in told


def test_a_game_that_only_a_browser_can_continue_is_not_offered(registry, capsys, monkeypatch):
    record = Game(moves="5").record()
    timed = saved_games.SavedGame(record=record, specs=("human", "random"), times_people=True)
    with Store(scores_file(), write=True) as store:
        saved_games.write(store, timed)
    monkeypatch.setattr("sys.stdin", io.StringIO("continue\nexit\n"))
    Menu(registry).run([])
    assert "There is no game to continue." in capsys.readouterr().out
