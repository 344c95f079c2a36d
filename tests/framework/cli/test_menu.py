"""What the menu offers. The terminal's tests play through it."""

from tests.support import run, write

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
    assert "oxo, 5 moves" in run(*plugin, "games").stdout
    assert "oxo, 5 moves" in run(*plugin, input="past\nquit\nexit\n").stdout
