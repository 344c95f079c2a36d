"""From submissions to the rows of a table."""

import os
import signal
import stat
from pathlib import Path

import pytest

from plyground import run_tournament
from plyground.registry.registry import Registry
from plyground.tournaments.entrants import gather
from tests.framework.submissions.samples import BOT, HELPER, TOML, write
from tests.support import start, wait_until

CLASS = {
    "doejane_12345_67890_my_bot-1.py": "import helpers\n" + BOT,
    "doejane_12345_67891_helpers.py": HELPER,
    "roeali_2_3_essay.pdf": "",
    "poe_4_5_bot.toml": TOML,
    "cy/work/bot.py": BOT,
    "di/bot.toml": TOML,
}


def entrants(*arguments, sandbox=False):
    return gather(arguments, "tictactoe", Registry.load(), sandbox=sandbox)


def test_a_folder_and_its_zip_give_the_same_entrants():
    def facts(entrant):
        return entrant.label, entrant.key, entrant.student_id, entrant.digests

    write("class", CLASS)
    write("class.zip", CLASS)
    unzipped = entrants("class", "random")
    assert [*map(facts, unzipped)] == [*map(facts, entrants("class.zip", "random", sandbox=True))]
    assert [each.key for each in unzipped] == [0, "cy", "di", "doejane", "poe", "roeali"]
    assert [each.source.is_submission for each in unzipped] == [False] + [True] * 5
    assert [Path(each.player) for each in unzipped[1:5]] == [
        Path("class/cy/work/bot.py"),
        Path("class/di"),
        Path("class/doejane_12345_67890_my_bot-1.py"),
        Path("class/poe_4_5_bot.toml"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["class", "class.zip"])
def test_a_submission_plays_in_a_copy_of_its_own_files(name):
    code = "open('made', 'w')\n" + BOT.replace("[0]", "[int(open('w.json').read())]")
    write(name, {"ada/bot.py": code, "ada/w.json": "0", "bo/bot.py": BOT.replace("[0]", "[99]")})
    table = run_tournament([name], games=2, seed=1, sandbox=False, workers=1)
    assert [(row.label, row.wins) for row in table.rows] == [("ada", 2), ("bo", 0)]
    assert not list(Path().rglob("made"))
    if name == "class":
        fault = table.to_json()["standings"][1]["first_forfeit"]["fault"]
        assert str(Path("class/bo/bot.py")) in fault["traceback"]
        assert str(Path("class/bo/bot.py")) in fault["reproduce"]


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_while_a_zip_is_unpacked_leaves_nothing(name):
    write("class.zip", {f"s{n}/{m}.py": BOT for n in range(20) for m in range(1000)})
    temporary = write("unpacked", {}).absolute()
    with start(
        "tournament", "class.zip", "--no-sandbox", env={"TMPDIR": str(temporary)}
    ) as command:
        wait_until(lambda: list(temporary.glob("plyground-*/*")))
        modes = {stat.S_IMODE(folder.stat().st_mode) for folder in temporary.iterdir()}
        command.send_signal(getattr(signal, name))
        assert command.wait() != 0
    assert modes == {0o700}
    assert list(temporary.iterdir()) == []
