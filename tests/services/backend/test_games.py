"""A served player has the same life as in process."""

import sys

import pytest
from grpc import StatusCode

from tests.services.backend.support import BOT, CRASH, DOWN, LATE, RESIGN, WAIT, Server
from tests.support import missing, wait_until, write

pytestmark = pytest.mark.slow

WIN = ["1", "4", "2", "5", "3"]
WHOLE_LIFE = ["built", "prepared", "end", "closed"]
KAGGLE = """
seen = []

def agent(obs, config):
    seen.append(obs.step)
    assert all(step % 2 == obs.step % 2 for step in seen), "it remembers another game"
    return obs.step
"""
LINES = """
import sys

for line in sys.stdin:
    with open(sys.argv[1], "a") as heard:
        heard.write(line)
    word, *rest = line.split()
    if word == "plyground":
        print("ready", flush=True)
    if word == "legal":
        move = rest[0]
    if word == "go":
        print("move", move, flush=True)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    bots = {"ada": write(folder / "ada.py", BOT), "kaggle": write(folder / "kaggle.py", KAGGLE)}
    names = ["keeper", "reused", "random", *(f"{name}={file}" for name, file in bots.items())]
    flags = [word for name in names for word in ("--player", name)]
    with Server(folder, "--workers", 2, *flags, boards="tictactoe mnk connect4") as server:
        yield server


@pytest.fixture
def game(server, request):
    """An id for a game. No game is left in progress afterwards."""
    yield request.node.name
    server.let_go(f"go-{request.node.name}")
    for call in server.calls():
        if call.get("game_id", "").startswith(request.node.name):
            for side in (0, 1):
                server.end(call["player"], call["game_id"], side=side, abandoned=True).code()


def test_one_player_has_a_whole_game_and_hears_its_end_once(server, game):
    infos = [server.info("keeper", game, WIN[:ply]) for ply in (0, 2, 4)]
    assert [(info["moves"], info["game"]) for info in infos] == [(1, game), (2, game), (3, game)]
    for call in [server.end("keeper", game, WIN, winner=0) for _ in range(3)]:
        call.result()
    server.end("keeper", game, WIN, winner=0).result()
    assert server.life(infos[0]["id"]) == WHOLE_LIFE
    [end] = server.diary(event="end", game=game)
    assert (end["moves"], end["side"], end["result"][0]) == (WIN, 0, 0)


def test_each_side_and_board_has_its_own_player(server, game):
    first, second = server.info("keeper", game), server.info("keeper", game, ["1"])
    elsewhere = server.info("keeper", game, board="mnk:width=5,height=6")
    assert len({first["id"], second["id"], elsewhere["id"]}) == 3
    assert server.info("keeper", game, board="mnk:height=6,width=5")["id"] == elsewhere["id"]
    server.end("keeper", game, WIN, side=0, winner=0).result()
    server.end("keeper", game, WIN, side=1, winner=0).result()
    assert server.life(first["id"]) == server.life(second["id"]) == WHOLE_LIFE


def test_a_move_with_no_game_stands_alone(server):
    infos = [server.info("keeper", "") for _ in range(2)]
    assert infos[0]["game"] != infos[1]["game"]
    for info in infos:
        assert server.life(info["id"]) == ["built", "prepared", "closed"]


@pytest.mark.parametrize("player", ["keeper", "ada"])
def test_a_player_that_never_moved_hears_the_end(server, game, player):
    server.end(player, game, side=1, winner=1, reason="forfeit", forfeit="crash").result()
    [end] = server.diary(event="end", game=game)
    assert end["result"] == [1, "forfeit", "crash"]


def test_an_abandoned_game_only_closes_its_player_and_may_be_finished_later(server, game):
    info = server.info("keeper", game)
    server.end("keeper", game, abandoned=True).result()
    assert server.life(info["id"]) == ["built", "prepared", "closed"]
    server.end("keeper", game, WIN, winner=0).result()
    assert len(server.diary(event="end", game=game)) == 1


@pytest.mark.parametrize("player", ["keeper", "random"])
def test_a_result_that_the_rules_contradict_is_refused(server, game, player):
    for moves, fields in (
        (WIN, {"winner": 1}),
        (WIN, {"reason": "full_board"}),
        (WIN, {"winner": 0, "opening_plies": 6}),
        (WIN, {"winner": 0, "side": 2}),
        (WIN, {"winner": 0, "side": None}),
        (WIN, {"abandoned": True, "side": None}),
        (WIN[:4], {"winner": 0, "reason": "line"}),
        (WIN[:4], {}),
        (WIN[:4], {"reason": "resignation"}),
        (WIN[:4], {"winner": 0, "reason": "move_limit"}),
        (WIN[:4], {"winner": 0, "reason": "forfeit", "forfeit": "boredom"}),
        (["1", "1"], {"winner": 0, "reason": "resignation"}),
    ):
        assert server.end(player, game, moves, **fields).code() is StatusCode.INVALID_ARGUMENT
    assert not server.diary(event="end", game=game)
    assert server.end(player, game, WIN, winner=0).code() is StatusCode.OK


@pytest.mark.parametrize("seed", [CRASH, LATE])
def test_a_player_that_forfeits_is_the_one_that_hears_of_it(server, game, seed):
    info = server.info("keeper", game)
    failed = server.ask("keeper", moves=WIN[:2], game_id=game, seed=seed, seconds=0.1)
    code = dict(failed.trailing_metadata())["plyground-forfeit"]
    server.end("keeper", game, WIN[:2], winner=1, reason="forfeit", forfeit=code).result()
    assert server.life(info["id"]) == WHOLE_LIFE


def test_games_in_turn_meet_one_reused_player(server, game):
    ids = set()
    for number in range(4):
        ids.add(server.info("reused", f"{game}{number}")["id"])
        server.ask("random").result()
        server.end("reused", f"{game}{number}", WIN, winner=0).result()
    [player] = ids
    assert server.life(player).count("built") == 1
    assert server.life(player).count("end") == 4
    assert "closed" not in server.life(player)


def test_a_waiting_game_holds_up_no_other(server, game):
    held = server.ask("keeper", game_id=game, seed=WAIT, seconds=60)
    wait_until(lambda: server.diary(event="waiting", game=game))
    behind = server.ask("keeper", game_id=game)
    ending = server.end("keeper", game, side=1, winner=0, reason="resignation", timeout=0.2)
    assert ending.code() is StatusCode.DEADLINE_EXCEEDED
    assert server.info("keeper", f"{game}-other")["moves"] == 1
    assert server.ask("random").result().move
    assert not behind.done()
    server.let_go(f"go-{game}")
    assert held.result().move == behind.result().move == "1"
    wait_until(lambda: server.diary(event="end", game=game))  # though its caller has gone


def test_a_bot_has_games_side_by_side_in_one_process(server, game):
    games = [f"{game}{number}" for number in range(5)]
    pids = {each: server.info("ada", each)["pid"] for each in games}
    assert len(set(pids.values())) == 2
    for each in games:
        assert server.info("ada", each, WIN[:2]) == {"pid": pids[each], "game": each}
    for each in games:
        server.end("ada", each, WIN, winner=0).result()
        assert [end["pid"] for end in server.diary(event="end", game=each)] == [pids[each]]


def test_a_bot_that_has_both_sides_hears_both_ends_in_one_process(server, game):
    pid = server.info("ada", game)["pid"]
    server.info("ada", game, WIN[:1])
    server.end("ada", game, WIN, side=1, winner=0).result()
    # Its worker is now the fuller, so a game that it had let go would move to the other.
    others = [f"{game}{number}" for number in range(3)]
    for each in others:
        if server.info("ada", each)["pid"] != pid:
            server.end("ada", each, abandoned=True).result()
    server.end("ada", game, WIN, side=0, winner=0).result()
    assert [end["pid"] for end in server.diary(event="end", game=game)] == [pid, pid]


def test_a_program_is_told_of_a_new_game_whenever_its_game_changes(tmp_path):
    heard = tmp_path / "heard"
    command = f"{sys.executable} {write(tmp_path / 'lines.py', LINES)} {heard}"
    with Server(tmp_path, "--workers", 1, "--player", f"p=program:run={command}") as server:
        turns = [("a", []), ("b", ["1"]), ("a", ["1", "2"]), ("a", ["1", "2", "3", "4"])]
        moves = [server.ask("p", moves=moves, game_id=game).result().move for game, moves in turns]
        assert moves == ["1", "2", "3", "5"]
        server.end("p", "b", WIN, side=1, winner=0).result()
        server.end("p", "a", WIN, side=0, winner=0).result()
        wait_until(lambda: "end win" in heard.read_text())
    lines = [line.split() for line in heard.read_text().splitlines()]
    story = [words[-1] for words in lines if words[0] in ("newgame", "id")]
    assert story == ["newgame", "a", "newgame", "b", "newgame", "a", "a"]
    ends = [(words[1], words[3], words[4]) for words in lines if words[0] == "end"]
    assert ends == [("loss", "b", "1"), ("win", "a", "0")]


def test_a_kaggle_agent_starts_afresh_when_its_game_changes(server, game):
    for moves in ([], ["1"], ["1", "1"]):
        call = server.ask("kaggle", "connect4", moves, game_id=game)
        assert call.result().move == str(len(moves) + 1)


def test_a_board_that_a_player_refuses_is_the_callers_mistake(server):
    for _ in range(2):
        refused = server.ask("kaggle")
        assert refused.code() is StatusCode.INVALID_ARGUMENT
        assert "columns" in refused.details()
        assert str(server.folder) not in refused.details()
        assert server.ask("kaggle", "connect4").result().move == "1"
    assert server.ask("keeper", "mnk:width=4,k=3").code() is StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("player", ["keeper", "ada"])
def test_being_unavailable_costs_no_process(server, game, player):
    before = server.info(player, game)
    call = server.ask(player, game_id=game, seed=DOWN)
    assert call.code() is StatusCode.UNAVAILABLE
    assert dict(call.trailing_metadata())["plyground-unavailable"] == "7"
    after = server.info(player, game)
    assert (after["pid"], after.get("id")) == (before["pid"], before.get("id"))


@pytest.mark.parametrize("player", ["keeper", "random", "ada"])
def test_a_move_can_describe_what_follows(server, player):
    assert not server.ask(player).result().HasField("after")
    answer = server.ask(player, moves=["5"], describe=True).result()
    assert answer.after == server.describe(moves=["5", answer.move]).result()


def test_a_game_that_goes_on_from_a_recent_position_is_checked_like_any_other(server):
    for moves in (["5"], ["5", "1"], ["5", "1", "9", "3"], ["5", "1", "9", "3", " 2"]):
        answer = server.ask("random", moves=moves, describe=True).result()
        assert answer.after == server.describe(moves=[*moves, answer.move]).result()
    server.ask("random", moves=["4"]).result()
    assert server.ask("random", moves=["4", "4"]).code() is StatusCode.INVALID_ARGUMENT


def test_a_resignation_is_described_as_the_end(server):
    after = server.ask("keeper", moves=["5"], seed=RESIGN, describe=True).result().after
    assert (after.outcome.winner, after.outcome.reason) == (0, "resignation")
    assert after.outcome.HasField("winner")
    assert not (after.legal_moves or after.moves or after.HasField("side"))


def test_describe_is_answered_while_the_searches_queue_is_full(tmp_path):
    with Server(tmp_path, "--workers", 1, "--queue", 4) as server:
        searches = [server.ask("keeper", game_id="a", seed=WAIT, seconds=60) for _ in range(6)]
        [refused] = wait_until(lambda: [each for each in searches if each.done()])
        assert refused.code() is StatusCode.RESOURCE_EXHAUSTED
        for call in [server.describe() for _ in range(20)]:
            assert len(call.result().legal_moves) == 9


def test_only_a_kept_games_ending_passes_a_full_queue(tmp_path):
    with Server(tmp_path, "--workers", 1, "--queue", 1, "--player", "keeper") as server:
        server.info("keeper", "kept")
        held = server.ask("keeper", game_id="a", seed=WAIT, seconds=60)
        wait_until(lambda: server.diary(event="waiting"))
        made_up = {name: server.end("keeper", name, WIN, winner=0) for name in "vwxyz"}
        wait_until(lambda: sum(call.done() for call in made_up.values()) == 4)
        refused = [name for name, call in made_up.items() if call.done()]
        assert {made_up[name].code() for name in refused} == {StatusCode.RESOURCE_EXHAUSTED}
        kept = server.end("keeper", "kept", WIN, winner=0, timeout=0.3)
        assert kept.code() is StatusCode.DEADLINE_EXCEEDED
        server.let_go("go-a")
        held.result()
        wait_until(lambda: len(server.diary(event="end")) == 2)
        assert server.diary(event="end", game="kept")
        server.end("keeper", refused[0], WIN, winner=0).result()
        assert server.diary(event="end", game=refused[0])


def test_the_copy_that_has_learnt_most_is_closed_last(tmp_path):
    """Each of three workers has a copy of both players, who learn in different ones."""
    bot = write(tmp_path / "ada.py", BOT)
    with Server(tmp_path, "--workers", 3, "--player", "reused", "--player", f"ada={bot}") as server:
        pupils = {"ada": server.info("ada", "a"), "reused": server.info("reused", "r")}
        movers = {"ada": server.info("ada", "b")}
        server.end("ada", "a", WIN, winner=0).result()
        movers["reused"] = server.info("reused", "s")
        server.end("reused", "r", WIN, winner=0).result()
        server.process.terminate()
        assert server.process.wait(60) == 0
        for player, event in (("ada", "bot exited"), ("reused", "closed")):
            _unplayed, *played = [entry["pid"] for entry in server.diary(event=event)]
            assert played == [movers[player]["pid"], pupils[player]["pid"]]


def test_games_are_evicted_and_lost_at_no_cost_to_a_move(tmp_path):
    with Server(tmp_path, "--workers", 1, "--max-games", 2) as server:
        ids = {game: server.info("keeper", game)["id"] for game in "abac"}
        wait_until(lambda: "closed" in server.life(ids["b"]))
        assert server.info("keeper", "a")["id"] == ids["a"]
        assert server.info("keeper", "b", WIN[:2])["moves"] == 1
        server.workers()[0].kill()
        assert server.info("keeper", "b", WIN[:2])["moves"] == 1


def test_an_idle_game_is_closed(tmp_path):
    with Server(tmp_path, "--workers", 1, "--game-idle-seconds", 0.1) as server:
        info = server.info("keeper", "a")
        wait_until(lambda: server.life(info["id"]) == ["built", "prepared", "closed"])


def test_players_are_closed_as_the_server_stops(tmp_path):
    names = ["keeper", "reused", f"ada={write('ada.py', BOT)}"]
    flags = [word for name in names for word in ("--player", name)]
    with Server(".", "--workers", 1, *flags) as server:
        ids = [server.info(player, "a")["id"] for player in ("keeper", "reused")]
        held = server.ask("keeper", game_id="a", seed=WAIT, seconds=60)
        wait_until(lambda: server.diary(event="waiting"))
        server.process.terminate()
        wait_until(lambda: server.describe().code() is StatusCode.UNAVAILABLE)
        server.let_go("go-a")
        assert held.result().move == "1"
        assert server.process.wait(60) == 0
        assert [server.life(each).count("closed") for each in ids] == [1, 1]
        assert len(server.diary(event="bot exited")) == 1


def test_a_board_that_states_its_squares_is_held_to_the_cap(tmp_path):
    try:
        import pyspiel  # noqa: F401
    except ImportError:
        missing("open_spiel")
    flags = "--workers", 1, "--max-squares", 100
    with Server(tmp_path, *flags, boards="openspiel") as server:
        assert "at most 100 squares" in server.ask("random", "openspiel:game=go").details()
        assert server.describe("openspiel:game=go").code() is StatusCode.INVALID_ARGUMENT
        assert server.ask("random", "openspiel:game=go,board_size=10").result().move
        # Only the games that the plugin lists may be named.
        assert "--allow-option" in server.ask("random", "openspiel:game=efg_game").details()
        assert "--allow-option" in server.ask("random", "openspiel:game=nim,pile_sizes=2").details()
