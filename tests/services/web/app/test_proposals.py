"""Draws, take-backs and rematches."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.services.web.app.support import FRIEND, YOU, Visitor, a_bot, friends, play, start
from tests.services.web.support import App
from tests.support import bot, library, run, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with App(home=tmp_path_factory.mktemp("home")) as started:
        yield started


def test_a_draw_takes_both_friends(app):
    host, friend = friends(app)
    host("/propose", kind="draw")
    assert Visitor(app, host.game).answer("draw").status == 403
    assert host.answer("draw").json["proposal"] is None  # that only withdraws it
    assert friend.answer("draw").status == 400
    host("/propose", kind="draw")
    assert friend.answer("takeback").status == 400
    assert friend.answer("draw").json["result"] == "It is a draw (agreement)."
    assert app("/past").json["games"][0]["result"] == "It is a draw (agreement)."


def test_an_offer_of_a_draw_outlasts_ones_own_move_and_a_move_declines_it(app):
    host, friend = friends(app)
    host("/propose", kind="draw")
    assert host.move("5").json["proposal"] == {"kind": "draw", "side": 0, "isDeclined": False}
    assert friend.move("1").json["proposal"] is None


def test_what_is_declined_is_not_asked_again_before_the_next_move(app):
    host, friend = friends(app)
    friend("/propose", kind="draw")
    assert host.answer("draw", accept=False).json["proposal"]["isDeclined"]
    assert "declined" in friend("/propose", kind="draw").json["message"]
    assert host.answer("draw").status == 400
    host.move("5")
    assert friend("/propose", kind="draw").status == 200


def test_nobody_is_asked_who_is_not_there(app):
    assert "join first" in start(app, YOU, FRIEND)("/propose", kind="draw").json["message"]
    assert "a bot" in start(app, YOU, a_bot("random"))("/propose", kind="draw").json["message"]
    assert start(app, YOU, YOU)("/propose", kind="draw").json["state"]["finished"]


@pytest.mark.parametrize(("asker", "left"), [(0, ["5", "1"]), (1, ["5"])])
def test_a_take_back_returns_to_before_the_askers_last_move(app, asker, left):
    both = friends(app)
    assert "no move" in both[asker]("/propose", kind="takeback").json["message"]
    play(both, "519")
    both[asker]("/propose", kind="takeback")
    assert "answer that first" in both[1 - asker]("/propose", kind="takeback").json["message"]
    assert both[1 - asker].answer("takeback").json["moves"] == left


def test_a_move_ends_a_request_for_a_take_back(app):
    host, friend = friends(app)
    host.move("5")
    host("/propose", kind="takeback")
    friend.move("1")
    assert friend.answer("takeback").status == 400


def test_friends_who_both_ask_for_a_rematch_get_one_with_the_same_position_and_clock(app):
    library("chess")
    board = "chess:fen=r3k2r/8/8/8/8/8/8/R3K2R w Kq - 0 1"
    host, friend = friends(app, board=board, clock="300+2")
    assert host("/propose", kind="rematch").status == 400
    play([host, friend], ["Rh2", "Ra7"])
    host("/resign")
    unfinished = len(app("/unfinished").json)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda each: each("/propose", kind="rematch"), [host, friend] * 2))
    assert len(app("/unfinished").json) == unfinished + 1
    assert Visitor(app, host.game)().json["rematch"] is None

    black, white = (Visitor(app, **each().json["rematch"]) for each in (host, friend))
    assert black.game == white.game
    state = black.state()
    assert [side["player"] for side in state["sides"]] == ["Bo", "Ada"]
    assert state["board"] == host.state()["board"]
    assert state["clock"]["left"] == [300, 300]
    assert "board" not in white.state()  # the friend is still a guest
    assert white.move("O-O-O").status == 400
    assert white.move("O-O").status == 200
    assert black.move("O-O-O").status == 200
    assert [game["result"] for game in app("/past").json["games"]].count(
        host.state()["result"]
    ) == 1


def test_playing_again_after_a_second_try_starts_from_the_beginning(app):
    game = start(app, a_bot("random"), YOU, moves=["5", "1", "9"])
    game("/resign")
    again = Visitor(app, **game("/propose", kind="rematch").json["rematch"])
    assert again().json["sides"] == [0]
    assert again.state()["moves"] == []


def test_playing_again_works_against_a_bot_file_from_the_terminal():
    run("play", "human", bot("mine.py", "pass"), "--seed", 1, input="5\nquit\n")
    with App("--player", "Ada=mine.py") as app:
        game = Visitor(app, **app("/unfinished/1/resume", {}).json)
        game("/resign")
        again = Visitor(app, **game("/propose", kind="rematch").json["rematch"])
        assert wait_until(lambda: again.state()["moves"]) == ["1"]


def test_no_proposal_keeps_a_move_from_counting(app):
    host, friend = friends(app)
    revision = host.state()["revision"]
    for _ in range(2):
        assert friend("/propose", kind="draw").json["state"]["revision"] == revision + 1
    assert host("/move", move="5", revision=revision).status == 200
    assert friend("/move", move="1", revision=revision).status == 409


def test_a_request_is_not_swapped_for_another_and_a_rematch_may_be_offered_again(app):
    host, friend = friends(app)
    host.move("5")
    host("/propose", kind="takeback")
    assert "withdraw that first" in host("/propose", kind="draw").json["message"]
    host("/resign")
    for _ in range(2):
        assert host("/propose", kind="rematch").status == 200
        assert friend.answer("rematch", accept=False).json["proposal"]["isDeclined"]
