"""Tournaments that change: resubmissions, latecomers, learners, and mistakes with their files."""

import json
import resource
import zipfile
from pathlib import Path

import pytest

from plyground import SpecError, run_tournament
from plyground.text import abbreviations
from tests.support import bot, run, run_json, sandbox, write

pytestmark = pytest.mark.slow

DICE = "return random.choice(turn.board.legal_moves())"


def tournament(*more, **options):
    return run_tournament(["class", *more], **{"games": 4, "seed": 1, "out": "t.db"} | options)


def scores(table):
    return {(row.label, other): score for row in table.rows for other, score in row.against.items()}


def test_an_update_plays_only_what_is_needed_and_loses_nothing():
    for name in ("ada", "bo", "cy", "di"):
        bot(f"class/{name}.py", DICE)
    before = scores(tournament())
    bot("class/ada.py", ""), bot("class/al.py", DICE)
    Path("class/cy.py").rename("cy.py")
    command = ("tournament", "class", "--games", 4, "--out", "t.db")
    assert "Add --update" in run(*command, code=2).stderr

    done = run(*command, "--update", "--json")
    assert (
        "New: al\nChanged: ada (ada.py)\nWithdrawn: cy\nUpdating: 20 games to play" in done.stderr
    )
    assert (json.loads(done.stdout)["played"], json.loads(done.stdout)["games"]) == (20, 24)
    after = scores(tournament())
    assert ({label for label, _ in after}, after["bo", "di"]) == (
        {"ada", "al", "bo", "di"},
        before["bo", "di"],
    )
    listed = run("games", "--file", "t.db").stdout
    assert (listed.count("\n"), listed.count("No longer counted")) == (44, 20)

    Path("cy.py").rename("class/cy.py")
    back = tournament(update=True)
    assert (back.to_json()["played"], scores(back)["cy", "di"]) == (8, before["cy", "di"])


def test_replaying_one_keeping_another_and_adding_games():
    bot("class/ada/bot.py", DICE), write("class/ada/weights.txt", "1")
    before = scores(tournament("random", "sensible"))
    write("class/ada/weights.txt", "2")
    with pytest.raises(SpecError, match=r"ada has changed \(weights.txt\)"):
        tournament("random", "sensible")
    kept = tournament("random", "sensible", update=True, keep="ada", replay=["random"])
    assert (kept.to_json()["played"], scores(kept)) == (8, before)
    assert tournament("random", "sensible", update=True, games=6).to_json()["played"] == 6
    for options, clue in (
        ({"update": True, "games": 6, "board": "connect4"}, "`board` was"),
        ({"update": True, "replay": "adda"}, "did you mean 'ada'"),
        ({"keep": "ada"}, "add `update`"),
        ({"update": True, "out": None}, "name it with `out`"),
    ):
        with pytest.raises(SpecError, match=clue):
            tournament("random", "sensible", **options)


def test_a_report_that_cannot_be_finished_leaves_the_earlier_one():
    run_tournament(["random", "sensible"], out="t.db")
    write("page.html", "earlier")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert (
        "cannot write"
        in run(
            "report", "t.db", "--html", "page.html", "--force", code=1, preexec_fn=small_disk
        ).stderr
    )
    assert (Path("page.html").read_text(), len(list(Path().glob(".*")))) == ("earlier", 0)


def test_ranks_times_and_each_kind_of_fault():
    bot("class/a.py", ""), bot("class/b.py", "")
    bot("class/moody.py", "time.sleep(0.05)\nreturn 0 if turn.side else 1 / 0")
    table = tournament("tactician", games=2, times=True)
    assert [(row.label, row.rank) for row in table.rows] == [
        ("tactician", 1),
        ("a", 2),
        ("b", 2),
        ("moody", 4),
    ]
    assert table.rows[1].close_to_next
    assert 0 < table.to_json()["standings"][0]["mean_seconds"] <= table.rows[0].longest_seconds
    assert "mean_seconds" not in run_json("report", "t.db")["standings"][0]
    told = run("report", "t.db").stdout
    assert all(
        part in told for part in ("Longest", "tactician wins.", "first crash", "first illegal_move")
    )
    fault = table.rows[3]._own(table.rows[3]._faults[1][1].fault)
    assert (fault.reproduce.split()[2], 'File "moody.py"' in fault.traceback) == ("moody.py", True)


def test_a_slow_move_inside_the_grace_is_shown():
    table = run_tournament(
        [bot("slow.py", "time.sleep(0.03)"), "random"], games=2, move_time=0.001, grace=60
    )
    slow = next(row for row in table.rows if row.label == "slow")
    assert (slow.forfeits, slow.longest_seconds >= slow.mean_seconds >= 0.03) == (0, True)


def test_short_names_stay_apart():
    names = [
        "minimax:depth=1,nodes=99",
        "minimax:depth=2,nodes=99",
        "a long name, the first",
        "a long name, the other",
        "x",
    ]
    short = abbreviations(names, 12)
    assert (len(set(short.values())), short["x"], len(short[names[2]])) == (5, "x", 12)


def test_namesakes_are_known_by_their_ids():
    def download(*ids):
        with zipfile.ZipFile("class.zip", "w") as archive:
            for student in ids:
                source = Path(bot("scratch.py", f"{student}; {DICE}")).read_text()
                archive.writestr(f"doejane_{student}_900{student}_bot.py", source)
        table = run_tournament(["class.zip", "random"], games=2, out="t.db", update=True)
        return table.to_json()["played"], {row.label: row.player for row in table.rows}

    download(12)
    played, players = download(11, 12)
    assert (played, "_12_" in players["doejane"], "_11_" in players["doejane #2"]) == (
        4,
        True,
        True,
    )
    assert download(11) == (0, {key: players[key] for key in ("doejane #2", "random")})


def test_a_file_that_an_option_names_is_part_of_the_bot():
    write(
        "ada.py",
        "def choose_move(turn, weights=''):\n"
        "  return turn.board.legal_moves()[int(open(weights).read())]",
    )
    for index in ("0", "-1"):
        write("data/w.txt", index)
        table = run_tournament(
            ["ada.py:weights=data/w.txt", "random"],
            games=2,
            out="t.db",
            update=True,
            sandbox=bool(sandbox()),
        )
        assert (table.to_json()["played"], [row.forfeits for row in table.rows]) == (2, [0, 0])
