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
    bot("class/ada.py", "")
    bot("class/al.py", DICE)
    Path("class/cy.py").rename("cy.py")
    command = ("tournament", "class", "--games", 4, "--out", "t.db")
    assert "Add --update" in run(*command, code=2).stderr

    done = run(*command, "--update", "--json")
    assert (
        "New: al\nChanged: ada (ada.py)\nWithdrawn: cy\nUpdating: 20 games to play" in done.stderr
    )
    assert json.loads(done.stdout)["played"] == 20
    assert json.loads(done.stdout)["games"] == 24
    after = scores(tournament())
    assert {label for label, _ in after} == {"ada", "al", "bo", "di"}
    assert after["bo", "di"] == before["bo", "di"]
    listed = run("games", "--file", "t.db").stdout
    assert listed.count("\n") == 44
    assert listed.count("No longer counted") == 20

    Path("cy.py").rename("class/cy.py")
    back = tournament(update=True)
    assert back.to_json()["played"] == 8
    assert scores(back)["cy", "di"] == before["cy", "di"]


def test_replaying_one_keeping_another_and_adding_games():
    bot("class/ada/bot.py", DICE)
    write("class/ada/weights.txt", "1")
    before = scores(tournament("random", "sensible"))
    write("class/ada/weights.txt", "2")
    with pytest.raises(SpecError, match=r"ada has changed \(weights.txt\)"):
        tournament("random", "sensible")
    kept = tournament("random", "sensible", update=True, keep="ada", replay=["random"])
    assert kept.to_json()["played"] == 8
    assert scores(kept) == before
    assert tournament("random", "sensible", update=True, games=6).to_json()["played"] == 6
    for options, clue in (
        ({"update": True, "games": 6, "board": "connect4"}, "`board` was"),
        ({"update": True, "replay": "adda"}, "did you mean 'ada'"),
        ({"keep": "ada"}, "add `update`"),
        ({"update": True, "out": None}, "name it with `out`"),
    ):
        with pytest.raises(SpecError, match=clue):
            tournament("random", "sensible", **options)


def test_more_games_take_more_openings_from_an_archive():
    firsts = ["11-15 23-19", "9-13 22-18", "10-14 24-20"]
    games = [f'[Event "{number}"]\n\n1. {moves} 2. 12-16 *' for number, moves in enumerate(firsts)]
    write("o.pdn", "\n\n".join(games))
    command = ("tournament", "random", "sensible", "--board", "checkers", "--max-plies", 6)
    command += ("--openings", "o.pdn:plies=2", "--seed", 1, "--out", "t.db")
    run(*command, "--games", 2)
    assert run_json(*command, "--games", 4, "--update")["played"] == 2
    listed = map(json.loads, run("games", "--file", "t.db", "--json").stdout.splitlines())
    assert sorted(" ".join(game["moves"][:2]) for game in listed) == sorted(firsts[:2] * 2)

    write("o.pdn", "\n\n".join(reversed(games)))
    assert "--openings has changed" in run(*command, "--games", 6, "--update", code=2).stderr


def test_a_gauntlet_is_not_mixed_with_a_round_robin():
    options = {"games": 2, "seed": 1, "out": "t.db", "workers": 1}
    run_tournament(["random", "sensible", "tactician"], **options)
    with pytest.raises(SpecError, match="the format was round-robin, and is now gauntlet"):
        run_tournament(["random", "sensible", "tactician"], gauntlet=True, update=True, **options)


def test_a_report_that_cannot_be_finished_leaves_the_earlier_one():
    run_tournament(["random", "sensible"], seed=1, out="t.db")
    write("page.html", "earlier")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert (
        "cannot write"
        in run(
            "report", "t.db", "--html", "page.html", "--force", code=1, preexec_fn=small_disk
        ).stderr
    )
    assert Path("page.html").read_text() == "earlier"
    assert len(list(Path().glob(".*"))) == 0


def test_ranks_times_and_each_kind_of_fault():
    bot("class/a.py", "")
    bot("class/b.py", "")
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


def test_a_slow_move_inside_the_grace_is_shown():
    table = run_tournament(
        [bot("slow.py", "time.sleep(0.03)"), "random"], games=2, seed=1, move_time=0.001, grace=60
    )
    slow = next(row for row in table.rows if row.label == "slow")
    assert slow.forfeits == 0
    assert slow.longest_seconds >= slow.mean_seconds >= 0.03


def test_short_names_stay_apart():
    names = [
        "minimax:depth=1,nodes=99",
        "minimax:depth=2,nodes=99",
        "a long name, the first",
        "a long name, the other",
        "x",
    ]
    short = abbreviations(names, 12)
    assert len(set(short.values())) == 5
    assert short["x"] == "x"
    assert len(short[names[2]]) == 12


def test_namesakes_are_known_by_their_ids():
    def download(*ids):
        with zipfile.ZipFile("class.zip", "w") as archive:
            for student in ids:
                source = Path(bot("scratch.py", f"{student}; {DICE}")).read_text()
                archive.writestr(f"doejane_{student}_900{student}_bot.py", source)
        table = run_tournament(["class.zip", "random"], games=2, seed=1, out="t.db", update=True)
        return table.to_json()["played"], {row.label: row.player for row in table.rows}

    download(12)
    played, players = download(11, 12)
    assert played == 4
    assert "_12_" in players["doejane"]
    assert "_11_" in players["doejane #2"]
    played, remaining = download(11)
    assert played == 0
    assert remaining == {key: players[key] for key in ("doejane #2", "random")}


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
            seed=1,
            out="t.db",
            update=True,
            sandbox=bool(sandbox()),
        )
        assert table.to_json()["played"] == 2
        assert [row.forfeits for row in table.rows] == [0, 0]
