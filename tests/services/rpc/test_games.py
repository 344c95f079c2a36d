"""What our client tells a stranger's server of a game, and what it makes of the answers."""

import time
from contextlib import ExitStack, closing
from itertools import groupby

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1 import health

from plyground import Forfeit, Game, Limit, PlygroundError, Unavailable, play_game, play_match
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.rpc import client, failover, replica
from plyground_services.rpc.client import RemotePlayer
from tests.services.rpc.support import NOT_SERVING, SERVING, mock_bot, never_answer


class Listener:
    """A bot that plays its first legal move, and notes each call and its header."""

    def __init__(self):
        self.moves = []
        self.endings = []
        self.headers = []

    def choose(self, request, context, server):
        self.moves.append(request)
        self._note_header(request, context)
        return wire.ChooseMoveResponse(move=request.legal_moves[0])

    def end(self, request, context, server):
        self.endings.append(request)
        self._note_header(request, context)
        return wire.EndGameResponse()

    def serving(self):
        return mock_bot(self.choose, end_game=self.end)

    def games(self):
        return [game for game, _ in groupby(request.game_id for request in self.moves)]

    def _note_header(self, request, context):
        header = dict(context.invocation_metadata()).get("plyground-game")
        self.headers.append(header == request.game_id)


def address(player):
    return player.partition("@")[2]


def remote(player, grace=60):
    return closing(RemotePlayer("bot", address(player), grace))


def our_lines(caplog):
    return [record.getMessage() for record in caplog.records if record.name == "plyground"]


def test_replicas_share_the_games_and_each_hears_all_of_its_own():
    bots = [Listener(), Listener()]
    with bots[0].serving() as one, bots[1].serving() as two:
        match = play_match(f"{one},{address(two)}", "random", games=6, seed=1)
    assert len({*bots[0].games(), *bots[1].games()}) == 6
    records = {record.game_id: record for record in match.games}
    for bot in bots:
        assert len(bot.games()) == 3
        assert [ending.game_id for ending in bot.endings] == bot.games()
        assert all(bot.headers)
        for ending in bot.endings:
            record = records[ending.game_id]
            assert tuple(ending.position.moves) == record.moves
            assert record.player_index(ending.side) == 0
            assert (ending.winner if ending.HasField("winner") else None) == record.winner
            assert ending.reason == record.reason
            assert not ending.abandoned


def test_a_game_stays_on_one_of_a_names_addresses(monkeypatch):
    bots = [Listener(), Listener()]
    with bots[0].serving() as one, bots[1].serving() as two:
        both = f"ipv4:{address(one)},{address(two)}"  # as a name server would give them
        connect = grpc.insecure_channel
        monkeypatch.setattr(grpc, "insecure_channel", lambda _, options: connect(both, options))
        play_match(one, "random", games=30, seed=1)
    assert len(bots[0].games()) + len(bots[1].games()) == 30
    for bot in bots:
        assert bot.games()
        assert [ending.game_id for ending in bot.endings] == bot.games()


def test_a_game_that_fails_over_stays_where_it_went(monkeypatch):
    monkeypatch.setattr(replica, "_AVOID_SECONDS", 0.05)
    asked = []

    def choose(request, context, server):
        asked.append(server)
        if len(asked) == 2:
            context.abort(StatusCode.UNAVAILABLE, "stopping")
        time.sleep(0.06)  # so that the first is no longer avoided
        return wire.ChooseMoveResponse(move=request.legal_moves[0])

    with mock_bot(choose) as one, mock_bot(choose) as two:
        play_game(f"{one},{address(two)}", "random", board="connect4", seed=1)
    assert asked[0] is asked[1]
    assert len(asked) > 4
    assert asked[0] not in asked[2:]


def test_nothing_of_the_opponent_goes_on_the_wire():
    def private_name(turn):
        raise ValueError("private words")

    bot = Listener()
    with bot.serving() as player:
        play_game(private_name, player, seed=1)
    [ending] = bot.endings
    assert ending.forfeit == "crash"
    assert ending.winner == ending.side == 1
    assert b"private" not in ending.SerializeToString()


def test_a_game_that_is_left_is_abandoned():
    bot = Listener()
    games = [Game(seed=1), Game(seed=1)]
    with bot.serving() as player, remote(player) as ask:
        for game in games:
            ask(game.turn())
    assert [ending.game_id for ending in bot.endings] == [game.id for game in games]
    assert all(ending.abandoned for ending in bot.endings)


@pytest.mark.parametrize(("fate", "times"), [("UNIMPLEMENTED", 1), ("INTERNAL", 3), ("hang", 3)])
def test_no_answer_to_an_ending_costs_a_game(fate, times, monkeypatch):
    if fate == "hang":
        monkeypatch.setattr(client, "_END_GAME_SECONDS", 0.2)
    endings = []

    def end(request, context, server):
        endings.append(request)
        if fate == "hang":
            return never_answer(request, context, server)
        return context.abort(StatusCode[fate], "no")

    with mock_bot(Listener().choose, end_game=end) as player:
        match = play_match(player, "random", games=3, seed=1)
    assert not any(record.forfeit for record in match.games)
    assert 1 <= len(endings) <= times


@pytest.mark.parametrize(("value", "seconds"), [("2.5", 2.5), ("", 0), ("soon", 0), ("nan", 0)])
def test_a_bot_can_say_that_it_is_unavailable(value, seconds):
    def choose(request, context, server):
        context.set_trailing_metadata([("plyground-unavailable", value)])
        context.abort(StatusCode.UNAVAILABLE, "the model is down")

    with (
        mock_bot(choose) as player,
        remote(player) as ask,
        pytest.raises(Unavailable, match="the model is down") as raised,
    ):
        ask(Game(seed=1).turn())
    assert raised.value.retry_after == seconds


@pytest.mark.parametrize("text", ["{'depth': 3}", "[1]", "[" * 100_000], ids=len)
def test_bad_info_is_reported_once_and_costs_no_move(text, caplog):
    def choose(request, context, server):
        return wire.ChooseMoveResponse(move="5", info_json=text)

    with mock_bot(choose) as player, remote(player) as ask:
        choices = [ask(Game(seed=1).turn()) for _ in range(2)]
    for choice in choices:
        assert choice.move == "5"
        assert "info_json is not a JSON object" in choice.info["error"]
    assert caplog.text.count("info_json") == 1


@pytest.mark.parametrize(
    ("code", "trailers", "error"),
    [
        ("INTERNAL", {"plyground-forfeit": "crash"}, Forfeit),
        ("INVALID_ARGUMENT", {}, PlygroundError),
        ("UNAUTHENTICATED", {}, PlygroundError),
    ],
)
def test_an_error_quotes_the_requests_id(code, trailers, error):
    def choose(request, context, server):
        context.set_trailing_metadata([("x-request-id", "abc123"), *trailers.items()])
        context.abort(StatusCode[code], "no")

    with (
        mock_bot(choose) as player,
        remote(player) as ask,
        pytest.raises(error, match="request abc123"),
    ):
        ask(Game(seed=1).turn())


def test_a_server_that_is_loading_costs_its_player_nothing():
    """It begins to load in mid-game, as after a restart, and so misses a whole deadline."""
    checks = health.HealthServicer()
    calls = []

    def choose(request, context, server):
        calls.append(request)
        if len(calls) == 1:
            checks.set("", NOT_SERVING)
            never_answer(request, context, server)
            checks.set("", SERVING)
        return wire.ChooseMoveResponse(move="5")

    with ExitStack() as stack:
        player = stack.enter_context(mock_bot(choose, checks=checks))
        ask = stack.enter_context(remote(player, grace=0.5))
        assert ask(Game(seed=1).turn(Limit(seconds=0.5))).move == "5"
    assert len(calls) >= 2


def test_the_first_game_waits_until_a_bot_has_loaded():
    class Loading(health.HealthServicer):
        checks = 0

        def Check(self, request, context):
            self.checks += 1
            self.set("", SERVING if self.checks > 3 else NOT_SERVING)
            return super().Check(request, context)

    loading = Loading()
    with mock_bot(None, checks=loading) as player, remote(player):
        assert loading.checks == 4


def test_the_loss_of_a_replica_is_told_once(caplog):
    bot = Listener()
    with bot.serving() as one:
        with bot.serving() as two:
            pass
        play_match(f"{one},{address(two)}", "random", games=4, seed=1)
    [line] = our_lines(caplog)
    assert line.startswith(f"{address(two)} cannot be reached (")
    assert line.endswith("); going on with another replica")


def test_a_lost_server_is_waited_for_aloud_and_reported_in_plain_words(caplog, monkeypatch):
    monkeypatch.setattr(failover, "_UNTOLD_SECONDS", 0)
    with ExitStack() as stack:
        with Listener().serving() as player:
            ask = stack.enter_context(remote(player, grace=0.5))
        with pytest.raises(Forfeit, match=r"\(nothing listens there\)$"):
            ask(Game(seed=1).turn(Limit(seconds=0.5)))
    [line] = our_lines(caplog)
    assert line.endswith("trying for about 1 s")


def test_a_player_that_cannot_start_on_one_replica_plays_on_another():
    def cannot_start(request, context, server):
        context.set_trailing_metadata([("plyground-unavailable", "86400")])
        context.abort(StatusCode.UNAVAILABLE, "no model")

    bot = Listener()
    with mock_bot(cannot_start) as one, bot.serving() as two:
        play_match(f"{one},{address(two)}", "random", games=2, seed=1)
    assert len(bot.games()) == 2
