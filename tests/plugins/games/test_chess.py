import pickle
import random
import sys

import pytest

from plyground import (
    Forfeit,
    GameRecord,
    IllegalMoveError,
    Position,
    SpecError,
    analyse,
    load_board,
    play_game,
)
from plyground.core.board import move_names
from plyground.storage.store import Store
from plyground.testing import check_board
from tests.samples.reference import perft
from tests.support import library, run, write


@pytest.fixture(autouse=True)
def python_chess():
    return library("chess")


def setup(fen, moves=""):
    return Position.load(f"chess:fen={fen}", moves).board


# From "Perft Results" on the Chess Programming Wiki.
@pytest.mark.parametrize(
    ("fen", "count"),
    [
        ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", 8902),
        ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", 97862),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 2812),
        ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 9467),
        ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 62379),
        ("r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10", 89890),
    ],
)
def test_perft_at_three_plies(fen, count):
    assert perft(setup(fen), 3) == count


@pytest.mark.parametrize(
    "fen",
    [
        "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
        "r3k2r/1P4P1/8/8/8/8/1p4p1/R3K2R b KQkq - 0 1",
        "8/2p1p3/8/KP1P3r/R2p1p1k/8/2P1P1P1/8 w - - 0 1",  # pawns that may not take en passant
    ],
)
def test_random_games_go_as_in_python_chess(fen, python_chess):
    rng = random.Random(1)
    for _ in range(15):
        ours, theirs = setup(fen), python_chess.Board(fen)
        while not ours.outcome() and theirs.fullmove_number < 15:
            legal = ours.legal_moves()
            assert legal == sorted(move.uci() for move in theirs.legal_moves)
            for illegal in {move.uci() for move in theirs.pseudo_legal_moves}.difference(legal):
                assert not ours.arrangement.allows(illegal)
            move = rng.choice(legal)
            name = theirs.san_and_push(python_chess.Move.from_uci(move))
            assert ours.parse_move(name) == move
            ours = ours.play(move)
            assert ours.view()["fen"] == theirs.fen()


def test_a_drawn_game_takes_no_more_moves():
    board = setup("none", "Nf3 Nf6 Ng1 Ng8 " * 2)
    for attempt in (board.parse_move, board.play):
        for text in ("e4", "e2e4"):
            with pytest.raises(IllegalMoveError, match="already over"):
                attempt(text)


@pytest.mark.parametrize(
    ("fen", "moves", "winner", "reason"),
    [
        ("none", "f3 e5 g4 Qh4#", 1, "checkmate"),
        ("k7/8/8/2Q5/8/8/8/K7 w - -", "Qb6", None, "stalemate"),
        ("none", "Nf3 Nf6 Ng1 Ng8 " * 2, None, "repetition"),
        ("k7/8/8/8/8/8/8/KR6 w - - 99 80", "Rb2", None, "fifty_moves"),
        ("k7/8/1K6/8/8/8/8/7R w - - 99 80", "Rh8", 0, "checkmate"),
        ("k7/1r6/8/8/4B3/8/8/K7 w - -", "Bxb7", None, "insufficient_material"),
    ],
)
def test_endings(fen, moves, winner, reason):
    outcome = setup(fen, moves).outcome()
    assert outcome.winner == winner
    assert outcome.reason == reason
    assert (setup(f"{fen},play_on=true", moves).outcome() is None) == (not reason.endswith("mate"))


def test_a_position_with_other_castling_rights_is_no_repetition():
    shuffle = "Rh2 Ke7 Rh1 Ke8 "
    assert setup("4k3/8/8/8/8/8/8/4K2R w K -", shuffle * 2).outcome() is None
    assert setup("4k3/8/8/8/8/8/8/4K2R w - -", shuffle * 2).outcome().reason == "repetition"


TRICKY = "3r2k1/4P3/8/1pP5/8/2n5/1P1B4/1N2K2R w K b6"


@pytest.mark.parametrize(
    ("texts", "move"),
    [
        ("O-O 0-0 o-o OO e1g1", "e1g1"),
        ("bxc3 bc3 b2c3 b2xc3 B2C3", "b2c3"),
        ("Bxc3 Bc3!? BXC3 ♗xc3 Bd2xc3 B:c3", "d2c3"),
        ("bf4 Bf4 d2-f4", "d2f4"),
        ("cxb6 cxb6e.p. cxb6ep", "c5b6"),
        ("exd8=Q+ exd8Q e7d8q exd8(Q) exd8=q", "e7d8q"),
    ],
)
def test_moves_as_people_write_them(texts, move):
    assert {text: setup(TRICKY).parse_move(text) for text in texts.split()} == dict.fromkeys(
        texts.split(), move
    )


@pytest.mark.parametrize(
    ("fen", "text", "told"),
    [
        (TRICKY, "e8", "e8=Q, =R, =B or =N"),
        ("k7/8/8/8/8/8/8/KN3N2 w - - 0 1,play_on=1", "Nd2", "Nbd2 or Nfd2"),
        ("none", "--", "not legal here; choose from a3, a4"),
        ("k7/8/8/8/8/8/8/K6r w - -", "Kb1", "in check; choose from Ka2, Kb2"),
    ],
)
def test_a_bad_move_is_explained(fen, text, told):
    with pytest.raises(IllegalMoveError, match=told):
        setup(fen).parse_move(text)


CROWDED = "rnbqkbnr/pppppppp/pppppppp/8/8/PPPPPPPP/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
CHESS960 = "4k3/8/8/8/8/8/8/5KR1 w G - 0 1"


@pytest.mark.parametrize(
    ("fen", "told"),
    [
        ("8/8 w", "cannot be read"),
        ("k7/8/8/8/8/8/8/K7", "who moves"),
        ("8/8/8/8/8/8/8/K7 w - -", "missing king"),
        ("k6R/8/8/8/8/8/8/K7 w - -", "opposite check"),
        ("k7/8/8/8/8/8/8/K6P w - -", "a pawn is on the first"),
        (CROWDED, "too many pieces"),
        ("QQQQQQnk/Q5pp/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w", "too many pieces"),
        ("k7/8/8/8/8/P7/PPPPPPPP/K7 w", "too many pieces"),
        ("knnn4/pppppppp/8/8/8/8/8/K7 w", "too many pieces"),
        ("k7/8/8/8/8/8/PPPPPPPP/K1B1B3 w", "too many pieces"),  # both bishops are on dark squares
        ("k3r3/8/8/8/7b/3n4/8/4K3 w", "impossible check"),
        ("k7/8/8/8/8/3n1n2/8/4K3 w", "impossible check"),
        ("k7/8/8/8/8/8/8/r3K2r w", "impossible check"),
        (CHESS960, "castling rights G.*write -"),
        ("4k3/8/8/8/8/8/8/5KR1 w K - 0 1", "castling rights K"),
        ("4k3/8/8/8/8/8/8/R3K1R1 w KQ - 0 1", "write Q$"),
        ("r3k3/8/8/8/8/8/8/4K2R w KQkq - 0 1", "write Kq$"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d3 0 1", "en passant"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - e6 0 1", "en passant"),
        ("k7/8/8/8/8/8/8/KR6 w - - -1 80", "move counter"),
        ("k7/8/8/8/8/8/8/KR6 w - - 99.0 80", "move counter"),
        ("k7/8/8/8/8/8/8/KR6 w - - 0 99999999999", "above 10,000"),
        ("k7/8/8/8/8/8/8/KR6 w - - Rb2", "moves follow"),
        ("k7/8/8/8/8/8/8/KR6 w - - 0 1 moves b1b2", "moves follow"),
    ],
)
def test_a_bad_fen_is_explained(fen, told):
    with pytest.raises(SpecError, match=told):
        setup(fen)


@pytest.mark.parametrize(
    ("fen", "fields"),
    [
        # Petrović's position with 218 moves: nine queens, and a game can reach it.
        ("R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1", "w - - 0 1"),
        ("k3r3/8/8/8/8/3n4/8/4K3 w", "w - - 0 1"),  # a double check
        ("r3k2r/8/8/8/8/8/8/R3K2R w HAha - 0 1", "w KQkq - 0 1"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", "w - d6 0 1"),
        ("4k3/8/8/3p4/8/8/8/4K3 w - d6 0 2", "w - - 0 2"),  # no pawn can take
        ("k7/8/8/8/8/8/8/KR6 w - - 99 80 bm Rb2;", "w - - 99 80"),
        ("k7/8/8/8/8/8/8/KR6 w - - 99 80;", "w - - 99 80"),
        ('k7/8/8/8/8/8/8/KR6 w - - id "a"; hmvc 99; fmvn 80;', "w - - 99 80"),
        ('k7/8/8/8/8/8/2P5/K7 w - - c3 "a comment";', "w - - 0 1"),
    ],
)
def test_a_good_fen_loses_nothing(fen, fields):
    assert setup(fen).view()["fen"] == f"{fen.split()[0]} {fields}"


@pytest.mark.slow
@pytest.mark.parametrize(("fen", "move"), [(CROWDED, "a3a4"), (CHESS960, "g1g2")])
def test_a_game_that_was_played_from_a_refused_fen_still_opens(fen, move, home):
    game = GameRecord(
        board=f"chess:fen={fen}",
        players=("Ada", "Bo"),
        seed=1,
        moves=(move,),
        winner=0,
        reason="resignation",
    )
    with Store(home / "scores.db", write=True) as store:
        store.add([game])
    assert "Ada against Bo" in run("games").stdout
    assert "resigns" in run("replay").stdout
    run("games", "--export", "old.pgn")
    assert "resigns" in run("replay", "--file", "old.pgn").stdout


def test_an_archive_is_no_way_round_a_refused_fen():
    write("book.pgn", f'[FEN "{CHESS960}"]\n\n1. Rg2 *\n')
    asked = "play", "random", "random", "--board", "chess", "--openings", "book.pgn"
    assert "castling rights G" in run(*asked, code=2).stderr


# White has run out of time. FIDE's Article 6.9: could Black mate by any series of legal moves?
@pytest.mark.parametrize(
    ("pieces", "is_drawn"),
    [
        ("k7/8/8/8/8/8/8/KR6", True),
        ("kb6/8/8/8/8/8/8/KR6", True),
        ("kn6/8/8/8/8/8/8/KQ6", True),
        ("kb6/8/8/8/8/8/P7/K7", False),
        ("kn6/8/8/8/8/8/8/KR6", False),
        ("k7/p7/8/8/8/8/8/KQ6", False),
    ],
)
def test_out_of_time_against_a_side_that_cannot_mate(pieces, is_drawn):
    def late(turn):
        raise Forfeit("timeout", "ran out of time")

    mirrored = "/".join(reversed(pieces.swapcase().split("/")))
    as_white = play_game(late, "random", board="chess", fen=f"{pieces} w", seed=1)
    as_black = play_game("random", late, board="chess", fen=f"{mirrored} b", seed=1)
    for game, rival in ((as_white, 1), (as_black, 0)):
        if is_drawn:
            assert game.winner is None
            assert game.forfeit is None
            assert game.reason == "timeout_against_insufficient_material"
        else:
            assert game.winner == rival
            assert game.forfeit == "timeout"
            assert game.reason == "forfeit"


def test_people_read_san_and_programs_get_uci():
    position = Position.load("chess", "e4 e5 Nf3 Nc6 Bb5 a6 O-O")
    assert position.spec == "chess"
    assert position.moves[-1] == "e1g1"
    assert " ".join(move_names(load_board("chess"), position.moves)) == "e4 e5 Nf3 Nc6 Bb5 a6 O-O"
    flags = ("--board", "chess", "--from", "f3 e5", "--seed", 1)
    text = run("play", "human", "minimax:depth=1", *flags, input="g4\n")
    assert "minimax:depth=1 (Black) plays Qh4#." in text.stdout


@pytest.mark.parametrize(
    ("fen", "move"),
    [
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - -", "a1a6"),  # Morphy's problem: the key is a quiet move
        ("4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k -", "b3b8"),  # his game at the opera
    ],
)
def test_the_search_finds_a_mate_in_two(fen, move):
    found = analyse(setup(fen), depth=3)
    assert found.moves == (move,)
    assert found.value == "win"
    assert found.plies == 3


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "chess", None)
    with pytest.raises(SpecError, match=r'pip install ".\[chess\]"'):
        load_board("chess")


def test_contract():
    check_board("chess:fen=r3k3/pp6/8/8/8/8/6PP/4K2R w Kq - 60 1", games=1)
    board = Position.load("chess", "Nf3 Nf6").board
    assert pickle.loads(pickle.dumps(board)) == board
