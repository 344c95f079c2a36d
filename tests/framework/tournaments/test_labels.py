from pathlib import Path

import pytest

from plyground import Registry, SpecError, run_tournament
from tests.support import bot, run, run_json, sandbox, strict_json, write

LAST = "return turn.board.legal_moves()[-1]"
QUICK = {"games": 2, "seed": 1, "workers": 1}


def by_label(standings):
    return {row.label: row for row in standings.rows}


@pytest.mark.slow
def test_two_versions_of_one_bot_are_told_apart_and_keep_their_seeds():
    bots = [bot("bot.py", LAST), bot("v1/bot.py", ""), "random"]
    plain = by_label(run_tournament(bots, **QUICK))
    rows = by_label(run_tournament(["new=bot.py", "old=v1/bot.py", "random"], **QUICK))
    assert rows.keys() == {"new", "old", "random"}
    assert (rows["new"].player, rows["old"].player) == ("bot.py", "v1/bot.py")
    assert rows["new"].against["random"] == plain["bot"].against["random"]
    assert rows["old"].against["random"] == plain["v1"].against["random"]


@pytest.mark.parametrize(
    ("before", "after"),
    [("x=minimax:depth=1", "x=minimax:depth=2"), ("sensible", "sensible=minimax:depth=1")],
)
def test_a_label_that_moves_to_another_player_keeps_no_games(before, after):
    stored = {"out": "t.db", **QUICK}
    run_tournament([before, "random"], **stored)
    assert run_tournament([before, "random"], **stored).played == 0
    with pytest.raises(SpecError, match=r"has changed \(it was"):
        run_tournament([after, "random"], **stored)
    assert run_tournament([after, "random"], update=True, **stored).played == 2


@pytest.mark.parametrize(
    ("entrants", "clue"),
    [
        (["x=random", "x=sensible"], "the label x is used twice"),
        (["x=class", "random"], "class holds 2 submissions"),
        (["x=class/*.py", "random"], "is a pattern"),
        (["x=nowhere/", "random"], "there is no folder or zip nowhere/"),
    ],
)
def test_a_label_is_for_one_player(entrants, clue):
    bot("class/ada.py", "")
    bot("class/bob.py", "")
    with pytest.raises(SpecError, match=clue):
        run_tournament(entrants, **QUICK)


def test_a_given_label_is_never_numbered():
    rows = by_label(run_tournament(["random", "random=sensible"], **QUICK))
    assert (rows["random"].player, rows["random #2"].player) == ("sensible", "random")


@pytest.mark.slow
def test_a_label_takes_no_submission_out_of_the_sandbox():
    sandbox()
    secret = write("secret.txt", "")
    bot("v1/ada.py", f"assert not os.path.exists({str(Path(secret).absolute())!r})")
    assert by_label(run_tournament(["x=v1", "random"], **QUICK))["x"].forfeits == 0


def test_players_of_one_board_play_that_board():
    source = """
        import plyground
        @plyground.hookimpl
        def register_players(register):
            register("left", lambda: lambda turn: turn.board.legal_moves()[0], boards=["connect4"])
    """
    registry = Registry.load([write("p.py", source)])
    standings = run_tournament(["x=left", "random"], registry=registry, **QUICK)
    assert standings.board.startswith("connect4")


@pytest.mark.slow
def test_a_rubrics_label_is_what_students_see_and_changes_no_game():
    def rubric(*opponents):
        levels = [
            f'[[level]]\nopponent = "{each}"\nscore = 0.5\npoints = 1\n' for each in opponents
        ]
        return write("r.toml", 'board = "tictactoe"\ngames = 4\n' + "".join(levels))

    grade = ("grade", bot("ada.py", ""), "--no-sandbox", "--rubric")
    [plain] = run_json(*grade, rubric("random"))["students"]
    done = run(*grade, rubric("Easy one=random"), "--json")
    assert "0 games to play" in done.stderr
    [labelled] = strict_json(done.stdout)["students"]
    assert labelled["levels"] == [plain["levels"][0] | {"opponent": "Easy one"}]
    assert "used twice" in run(*grade, rubric("x=random", "x=sensible"), code=2).stderr
    assert "use one name" in run(*grade, rubric("x=random", "random"), code=2).stderr
