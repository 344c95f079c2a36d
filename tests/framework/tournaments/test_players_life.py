"""Players that learn, load a model or call a service, on a tournament's workers."""

import json
from collections import Counter
from pathlib import Path

import pytest

from tests.support import bot, run, run_json, write

pytestmark = pytest.mark.slow

DICE = "return random.choice(turn.board.legal_moves())"
SECRET = {"MY_API_KEY": "sk-0123456789abcdefghij"}


def learner():
    """A bot that writes down, only as its process ends, each result that it has heard."""
    header = f"""
import atexit, json
heard = []
def on_game_end(record, side):
    heard.append([record.seed, side])
@atexit.register
def save():
    with open({str(Path("heard").absolute())!r} + f'/{{os.getpid()}}', 'w') as file:
        json.dump(heard, file)
"""
    Path("heard").mkdir()
    return bot("learner.py", DICE, header)


def times_heard():
    """How often a `learner` heard of each game."""
    files = Path("heard").iterdir()
    return Counter(tuple(game) for file in files for game in json.loads(file.read_text()))


def model():
    """The flag for a plugin whose reused player `big` notes when it is built and closed."""
    source = f"""
        import plyground
        def note(event):
            with open({str(Path("events").absolute())!r}, "a") as file:
                print(event, file=file)
        class Big:
            def __init__(self):
                note("built")
            def __call__(self, turn):
                return turn.board.legal_moves()[0]
            def close(self):
                note("closed")
        @plyground.hookimpl
        def register_players(register):
            register("big", Big, reuse=True)
    """
    return "--plugin", write("plugin/model.py", source)


def events():
    return Counter(Path("events").read_text().split())


def paid(path="paid.py", key="cost"):
    """A bot that spends 0.1 a game, and whose service is down from its fifth game if `down`."""
    body = f"""
        games.add(turn.game_id)
        if len(games) > 4 and os.system('test -e down') == 0:  # unseen, as a real outage is
            with open({str(Path("calls").absolute())!r}, 'a') as file:
                print('refused', file=file)
            raise plyground.Unavailable('503 for ' + KEY, retry_after=1000)
        info = {{}} if turn.game_id in paid_for else {{{key!r}: 0.1}}
        paid_for.add(turn.game_id)
        return plyground.Choice(random.choice(turn.board.legal_moves()), info)
    """
    header = "import plyground\ngames, paid_for = set(), set()\nKEY = os.environ['MY_API_KEY']"
    return bot(path, body, header)


def test_each_result_is_heard_once_and_every_player_is_closed():
    run(*model(), "tournament", learner(), "big", "random", "--seed", 1, "--workers", 2)
    assert list(times_heard().values()) == [1] * 20
    assert events()["built"] == events()["closed"] <= 2


def test_what_a_bot_saves_as_it_ends_is_its_memory_and_no_change():
    header = """
import atexit, pathlib
memory = pathlib.Path('memory.txt')
runs = memory.read_text() if memory.exists() else ''
atexit.register(lambda: memory.write_text(runs + '+'))
"""
    contest = ("tournament", bot("bots/b.py", "", header), "random", "--seed", 1, "--out", "t.db")
    run(*contest, "--workers", 1)
    assert Path("memory.txt").read_text() == "+"
    assert run_json(*contest)["played"] == 0


def test_a_worker_that_waits_for_another_keeps_its_players():
    slow = bot("slow.py", "", "time.sleep(3)")
    run(*model(), "tournament", "big", slow, "--games", 8, "--seed", 1, "--workers", 2)
    assert events()["built"] <= 2


def test_a_comparison_that_stops_early_closes_its_players():
    found = run_json("compare", "sensible", learner(), "--seed", 1, "--workers", 2)
    assert set(times_heard().values()) == {1}
    assert len(times_heard()) >= found["games"]


def test_a_failure_after_a_game_is_told_once_and_loses_nothing():
    clumsy = bot("b.py", "", "def on_game_end(record, side): 1 / 0")
    done = run("tournament", clumsy, "random", "--games", 40, "--seed", 1, "--workers", 2)
    assert done.stderr.count("after a game, b raised ZeroDivisionError") == 1
    assert "forfeited" not in done.stdout


def test_an_outage_gives_no_result_and_the_same_command_goes_on():
    contest = ("tournament", paid("bots/paid.py"), "random", "--games", 30, "--seed", 1)
    whole = run_json(*contest, "--workers", 2, env=SECRET)
    assert whole["totals"] == {"paid": {"cost": 3.0}, "random": {}}

    write("calls", "")
    write("down", "")
    stopped = run(*contest, "--out", "t.db", "--workers", 1, env=SECRET, code=1)
    assert "is unavailable: 503" in stopped.stderr
    assert "4 of 30 games are stored" in stopped.stderr
    assert SECRET["MY_API_KEY"] not in stopped.text
    assert Path("calls").read_text() == "refused\n"

    Path("down").unlink()
    resumed = run_json(*contest, "--out", "t.db", env=SECRET)
    assert resumed["played"] == 26
    assert (resumed["standings"], resumed["totals"]) == (whole["standings"], whole["totals"])
    assert run_json("report", "t.db")["totals"] == whole["totals"]


@pytest.mark.parametrize(
    ("header", "clue", "code"),
    [
        ("KEY = os.environ['MY_API_KEY']", "MY_API_KEY", 1),
        ("assert os.getenv('MY_API_KEY'), 'no key'", "looked for MY_API_KEY", 2),
        ("int(os.path.expandvars('$MY_API_KEY'))", "looked for MY_API_KEY", 2),
        ("import plyground; raise plyground.Unavailable('no model')", "no model", 1),
    ],
)
def test_a_named_bot_that_lacks_what_it_needs_stops_the_run(header, clue, code):
    stopped = run("tournament", bot("b.py", "", header), "random", "--seed", 1, code=code)
    assert clue in stopped.stderr
    assert not stopped.stdout


def test_a_submission_cannot_stop_the_run():
    bot("class/ada.py", "raise plyground.Unavailable('down')", "import plyground")
    bot("class/bob.py", "", "os.environ['MY_API_KEY']")
    found = run_json("tournament", "class", "random", "--games", 2, "--seed", 1, "--no-sandbox")
    forfeits = {row["label"]: set(row["forfeit_codes"]) for row in found["standings"]}
    assert forfeits == {"ada": {"crash"}, "bob": {"crash"}, "random": set()}


def test_a_baseline_that_is_unavailable_gives_no_grade():
    bot("teacher.py", "raise plyground.Unavailable('down', retry_after=1000)", "import plyground")
    level = '[[level]]\nopponent = "teacher.py"\nscore = 0\npoints = 1'
    rubric = write("r.toml", f'board = "tictactoe"\n{level}')
    told = run("grade", bot("ada/ada.py", ""), "--rubric", rubric, "--no-sandbox", code=1).stderr
    assert "nobody can be graded" in told
    assert not Path("grades/gradebook.csv").exists()


def test_only_a_private_page_has_a_bots_keys_and_then_as_text():
    contest = ("tournament", paid(key="<i>\x1b[2J"), "random", "--seed", 1, "--out", "t.db")
    table = run(*contest, env=SECRET).stdout
    assert "Totals" in table
    assert "\x1b" not in table
    run("report", "t.db", "--html", "class.html")
    run("report", "t.db", "--html", "own.html", "--with-faults")
    assert "[2J" not in Path("class.html").read_text()
    assert "&lt;i&gt;" in Path("own.html").read_text()


def test_a_key_that_is_missed_only_in_a_move_stops_the_run_too():
    path = bot("b.py", "os.environ['MY_API_KEY']")
    assert "MY_API_KEY" in run("tournament", path, "random", "--seed", 1, code=1).stderr


def test_a_broken_bot_that_looked_for_some_other_variable_only_forfeits():
    path = bot("b.py", "", "os.getenv('NO_SUCH_SWITCH')\n1 / 0")
    rows = run_json("tournament", path, "random", "--games", 2, "--seed", 1)["standings"]
    assert rows[1]["forfeits"] == 2
