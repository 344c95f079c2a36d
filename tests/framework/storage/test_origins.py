"""A stored game knows whose board it was played on, and whatever lacks that board says so."""

import json
import shlex
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from plyground import (
    Game,
    GameRecord,
    Registry,
    SpecError,
    load_board,
    play_match,
    read_games,
    review_game,
    run_tournament,
)
from plyground.archives.reading import export
from plyground.files.places import scores_file
from plyground.matches.recorder import resume_match
from plyground.storage import queries, saved_games
from plyground.storage.saved_games import SavedGame
from plyground.storage.store import Store
from tests.framework.storage.test_format1 import SAMPLES, restored
from tests.support import ROOT, run, run_json, write

PLUGINS = ROOT / "tests/samples/plugins"
HEX = "hex:size=3"
PLAYERS = ["sensible", "random"]
TOURNAMENT = {"board": HEX, "games": 2, "seed": 3, "out": "t.db", "workers": 1}
NOT_OURS = "'hex' was not Plyground's own: it came from"


def plugin(name, to=None, board=None):
    """Copy a sample plugin into the test's folder, perhaps with another name for Hex."""
    source = (PLUGINS / name).read_text("utf-8")
    if board:
        source = source.replace('register("hex"', f'register("{board}"')
    return write(to or name, source)


def as_package():
    """The environment in which hexgame.py is installed, as the package hex-game."""
    plugin("hexgame.py", "site/hexgame.py")
    write("site/hex_game-1.0.dist-info/METADATA", "Name: hex-game\nVersion: 1.0\n")
    write("site/hex_game-1.0.dist-info/entry_points.txt", "[plyground]\nhexes = hexgame\n")
    return {"PYTHONPATH": str(Path("site").absolute())}


def play(board, *files, games=1):
    registry = Registry.load(files)
    play_match(*PLAYERS, board=board, games=games, seed=1, no_save=False, registry=registry)


def tables():
    """Each table of the scores: its heading, and how many games it has."""
    with Store(scores_file()) as store:
        found = queries.by_board(queries.totals(store)["scores"])
    return {
        origin.added_to(board): sum(row["wins"] + row["draws"] / 2 for row in rows)
        for board, origin, rows in found
    }


def opens(game, *files):
    try:
        Game.from_record(game, Registry.load(files))
    except SpecError:
        return False
    return True


def test_replay_names_the_file_and_where_it_was_and_an_export_does_not_say_where():
    play("ultimate", plugin("ultimate.py", "private/ultimate.py"))
    told = run("replay", code=2).stderr
    assert "--plugin ultimate.py" in told
    assert str(Path("private").resolve()) in told
    assert "choose from" not in told

    run("games", "--export", "games.jsonl")
    assert "private" not in Path("games.jsonl").read_text()
    line = json.loads(Path("games.jsonl").read_text())
    assert line["board_origin"] == {"kind": "file", "name": "ultimate.py"}
    with pytest.raises(SpecError, match=r"line 1.*Registry.load\(\['ultimate.py'\]\)"):
        list(read_games("games.jsonl"))


def test_whatever_needs_the_board_names_its_plugin():
    play("ultimate", plugin("ultimate.py"))
    [game] = read_games(scores_file())  # which needs no board
    needs = r"came from the plugin ultimate.py.*Registry.load\(\['ultimate.py'\]\)$"
    with pytest.raises(SpecError, match=needs):
        Game.from_record(game)
    with pytest.raises(SpecError, match=needs):
        review_game(game)
    with pytest.raises(SpecError, match=needs):
        export([(1, game)], Path("games.pgn"), Registry.load())
    assert not Path("games.pgn").exists()


@pytest.mark.slow
def test_an_unfinished_game_names_its_plugin_and_goes_on_with_it():
    flags = ("--plugin", plugin("hexgame.py"))
    left = run(*flags, "play", "human", "random", "--board", HEX, "--seed", 1, input="b2\nquit\n")
    advice = shlex.split(left.stderr.partition("To continue it: plyground")[2])
    assert "--plugin hexgame.py" in run("play", "--resume", code=2).stderr
    run(*advice, input="resign\n")
    assert tables() == {"hex:size=3 from hexgame.py": 1}


def test_an_unfinished_game_against_a_plugins_player_says_how_to_give_a_plugin():
    game = Game("tictactoe", "5", people=[0])
    with Store(scores_file(), write=True) as store:
        saved_games.write(store, SavedGame(record=game.record(), specs=("human", "theirs")))
    with (
        pytest.raises(SpecError, match="no player 'theirs'; if it is a plugin's, pass registry"),
        resume_match(None, Registry.load()),
    ):
        pass


@pytest.mark.slow
def test_a_package_is_named_for_pip_and_shares_its_games_with_the_file():
    installed = as_package()
    play(HEX, plugin("hexgame.py"))
    run("play", *PLAYERS, "--board", HEX, "--seed", 1, env=installed)
    assert tables() == {"hex:size=3 from hex-game": 2}
    assert "pip install hex-game" in run("replay", 2, code=2).stderr
    assert "--no-plugin" in run("--no-plugin", "hexes", "replay", 2, env=installed, code=2).stderr
    run("replay", 1, env=installed)
    run("--plugin", "hexgame.py", "replay", 2)


def test_a_plugin_may_be_moved_renamed_and_edited():
    play(HEX, plugin("hexgame.py"))
    Path("hexgame.py").unlink()
    edited = write("games/rhombus.py", (PLUGINS / "hexgame.py").read_text() + "\nEDITED = True\n")
    [game] = read_games(scores_file())
    assert opens(game, edited)
    play(HEX, edited)
    assert tables() == {"hex:size=3 from rhombus.py": 2}


def test_a_plugins_board_and_ours_with_the_very_same_spec_are_kept_apart():
    theirs = write(
        "mine.py",
        """
        from plyground import Registry, hookimpl

        def connect4(width: int = 7, height: int = 6):
            return Registry.load().boards["connect4"].target(width, height)

        @hookimpl
        def register_boards(register):
            register("connect4", connect4)
        """,
    )
    play("connect4", theirs, games=2)
    play("connect4")
    spec = "connect4:width=7,height=6"
    assert tables() == {spec: 1, f"{spec} from mine.py": 2}
    games = list(read_games(scores_file()))
    assert [opens(game) for game in games] == [False, False, True]
    assert [opens(game, theirs) for game in games] == [True, True, False]
    with pytest.raises(SpecError, match=r"was Plyground's own, and the plugin mine.py has taken"):
        Game.from_record(games[2], Registry.load([theirs]))

    shown = run("scores").stdout
    assert f"Connect Four ({spec})" in shown
    assert f"connect4 from mine.py ({spec})" in shown


def test_a_record_that_does_not_say_whose_board_it_had_opens_on_either():
    game = GameRecord(board=HEX, players=("a", "b"), seed=0, moves=("b2",), finished=False)
    assert opens(game)
    assert opens(game, plugin("hexgame.py"))


def test_openings_are_not_taken_from_games_of_another_board_of_that_name():
    book = f"{SAMPLES}/../format2/plugin_scores.jsonl:plies=2"
    with pytest.raises(SpecError, match=NOT_OURS):
        play_match(*PLAYERS, board=HEX, openings=book, seed=1)


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("file", "trap.py; touch ran"),
        ("file", "../trap.py"),
        ("file", "\x1b[2Jtrap.py"),
        ("package", "--index-url=trap"),
        ("package", "trap" * 1000),
        ("trap", "trap.py"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_stored_name_that_is_more_than_a_name_is_not_offered_for_typing(kind, name):
    play("tictactoe")
    with closing(sqlite3.connect(scores_file())) as db, db:
        db.execute("UPDATE games SET board = 'other', origin = ?, plugin = ?", (kind, name))
    [game] = read_games(scores_file())
    with pytest.raises(SpecError, match="came from a plugin") as raised:
        Game.from_record(game)
    assert "trap" not in str(raised.value)
    assert game.board_origin.added_to("other").isprintable()


def test_the_file_that_a_store_names_is_never_run():
    play("ultimate", plugin("ultimate.py"))
    write("ultimate.py", "open('ran', 'w')")
    [game] = read_games(scores_file())
    assert not opens(game)
    assert not Path("ran").exists()


def test_an_unknown_board_hints_at_a_plugin_and_names_a_file_that_is_called_after_it():
    with pytest.raises(SpecError, match=r"choose from .*For a plugin's board.*FILE.py"):
        load_board("ultimate")
    plugin("ultimate.py")
    told = run("play", "--board", "ultimate", code=2).stderr
    assert "--plugin ultimate.py" in told
    assert "choose from" not in told


@pytest.mark.slow
def test_a_tournament_names_its_plugin_and_its_standings_need_none():
    registry = Registry.load([plugin("ultimate.py", "private/ultimate.py")])
    run_tournament(PLAYERS, **TOURNAMENT | {"board": "ultimate"}, registry=registry)
    for command in ("tournament", "compare", "play"):
        told = run(command, *PLAYERS, "--board", "ultimate", "--out", "t.db", code=2).stderr
        assert "--plugin ultimate.py" in told
        assert "choose from" not in told

    table = run_json("report", "t.db", "--csv", "t.csv", "--html", "t.html")
    assert table["board_origin"] == {"kind": "file", "name": "ultimate.py"}
    assert "sensible" in Path("t.csv").read_text("utf-8")
    page = Path("t.html").read_text("utf-8")
    assert "--plugin ultimate.py" in page
    assert str(Path("private").resolve()) not in page


@pytest.mark.parametrize("sample", ["plugin_scores", "../format2/plugin_scores"])
def test_old_scores_of_a_plugins_hex_stay_apart_from_ours(sample):
    restored(sample, scores_file())
    theirs = plugin("hexgame.py")
    first, *_, othello, tictactoe = read_games(scores_file())
    with pytest.raises(SpecError, match=NOT_OURS):
        Game.from_record(first)
    assert opens(first, theirs)
    with pytest.raises(SpecError, match="'othello' was not Plyground's own"):
        Game.from_record(othello)
    assert opens(othello, plugin("hexgame.py", "reversi.py", board="othello"))
    assert opens(tictactoe)

    assert tables()["hex:size=3 from a plugin"] == 2
    play(HEX)
    play(HEX, theirs)
    assert tables()["hex:size=3 from hexgame.py"] == 3
    assert tables()["hex:size=3,swap=false"] == 1


@pytest.mark.parametrize(
    ("sample", "kind"), [("plugin_scores", "plugin"), ("../format2/plugin_scores", "unknown")]
)
def test_an_othello_with_no_options_could_be_ours_only_from_the_second_release(sample, kind):
    restored(sample)
    with closing(sqlite3.connect("t.db")) as db, db:
        for table in ("games", "totals"):
            db.execute(f"UPDATE {table} SET board = 'othello' WHERE board = ?", (HEX,))
    assert next(read_games("t.db")).board_origin.kind == kind


def test_scores_that_the_second_release_merged_are_parted():
    restored("../format2/plugin_scores", scores_file())
    with closing(sqlite3.connect(scores_file())) as db, db:
        for table in ("games", "totals"):
            db.execute(f"UPDATE {table} SET board = 'othello' WHERE board = ?", (HEX,))
        db.execute("UPDATE games SET set_up = NULL WHERE id = 1")  # as the first release left it
    assert tables()["othello from a plugin"] == 1
    assert tables()["othello"] == 1


def test_an_old_unfinished_game_goes_on_only_with_a_plugin():
    restored("../format2/plugin_scores", scores_file())
    with pytest.raises(SpecError, match=NOT_OURS), resume_match(None, Registry.load()):
        pass
    with resume_match(None, Registry.load([plugin("hexgame.py")])) as match:
        assert match.start.moves[0] == "b2"


def test_an_old_export_gives_the_games_whose_plugins_are_there(caplog):
    file = SAMPLES / "../format2/plugin_scores.jsonl"
    assert [game.board for game in read_games(file)] == ["tictactoe:misere=false"]
    assert caplog.text.count(NOT_OURS) == 1
    assert "line 1 (game 1) and 1 more game" in caplog.text
    registry = Registry.load([plugin("hexgame.py"), plugin("ultimate.py")])
    boards = [game.board for game in read_games(file, registry=registry)]
    assert boards == [HEX, HEX, "ultimate", "tictactoe:misere=false"]


@pytest.mark.parametrize(
    ("sample", "name"),
    [
        ("plugin_tournament", "the plugin hexgame.py"),
        ("../format2/plugin_tournament", "the plugin hexgame.py"),
        ("../format2/package_tournament", "a plugin"),
    ],
)
def test_an_old_tournament_resumes_with_its_plugin_and_is_refused_without(sample, name):
    restored(sample)
    for update in (False, True):
        with pytest.raises(SpecError, match=f"{NOT_OURS} {name}"):
            run_tournament(PLAYERS, **TOURNAMENT, update=update)
    moved = Registry.load([plugin("hexgame.py", "moved/hexgame.py")])
    table = run_tournament(PLAYERS, **TOURNAMENT, registry=moved)
    assert (table.games, table.played) == (2, 0)


@pytest.mark.slow
def test_a_tournament_resumes_when_its_plugin_has_become_a_package_with_the_same_code():
    restored("../format2/plugin_tournament")
    installed = as_package()
    command = ("tournament", *PLAYERS, "--board", HEX, "--games", 2, "--out", "t.db")
    shutil.copy("t.db", "before.db")
    assert run_json(*command, env=installed)["played"] == 0

    shutil.copy("before.db", "t.db")
    write("site/hexgame.py", Path("site/hexgame.py").read_text() + "\nEDITED = True\n")
    assert "a plugin has changed (hexgame.py)" in run(*command, env=installed, code=2).stderr


@pytest.mark.slow
def test_old_grades_on_a_plugins_hex_are_not_given_again_on_ours():
    restored("../format2/plugin_grades", "grades/games.db")
    shutil.copy(SAMPLES / "../format2/hex.toml", ".")
    command = ("grade", "class/ada.py", "--rubric", "hex.toml", "--out", "grades", "--no-sandbox")
    assert "--plugin hexgame.py" in run(*command, code=2).stderr
    assert not list(Path("grades").glob("earlier-*"))
    run("--plugin", plugin("hexgame.py"), *command)
