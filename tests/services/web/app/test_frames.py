"""What a frame costs in calls of `play`, and what it says of moves that share their clicks."""

from dataclasses import dataclass, replace

import pytest

from plyground import Board, Diagram, Position
from plyground_services.web.app import frames
from tests.support import library

played = []


@dataclass(frozen=True)
class Text(Board):
    """A counter goes one or two cells round a ring of five, for ever."""

    at: int = 0

    def to_move(self):
        return 0

    def legal_moves(self):
        return ["1", "2"]

    def play(self, move):
        played.append(move)
        return replace(self, at=(self.at + int(move)) % 5)

    def outcome(self):
        return None


class Rows(Text):
    def view(self):
        return {"rows": ["".join(".X"[cell == self.at] for cell in range(5))]}


class Paths(Rows):
    def diagram(self):
        paths = {move: [(0, self.at), (0, (self.at + int(move)) % 5)] for move in "12"}
        return replace(super().diagram(), paths=paths)


def frame_and_plays(start, plies):
    boards = [start]
    for _ in range(plies):
        boards.append(boards[-1].play("1"))
    frames.frame(boards, [], 0)  # the game is timed here, if it has to be
    played.clear()
    return frames.frame(boards, ["1"] * plies, plies), len(played)


@pytest.fixture(autouse=True)
def _untimed(monkeypatch):
    monkeypatch.setattr(frames, "_slow_games", {})
    monkeypatch.setattr(frames, "_SLOW_PLAY_SECONDS", 60)


@pytest.mark.parametrize("ply", [5, 500])
@pytest.mark.parametrize(("kind", "plays"), [(Text, 0), (Paths, 0), (Rows, 2)])
def test_a_frame_plays_only_the_legal_moves_whose_cells_it_is_not_told(kind, plays, ply):
    frame, count = frame_and_plays(kind(), ply)
    assert count == plays
    if kind is not Text:
        assert frame["last"] == ["0,4", "0,0"]
        assert [each["clicks"] for each in frame["legal"]] == [["0,0", "0,1"], ["0,0", "0,2"]]


def test_a_slow_board_is_not_played_to_find_its_cells_and_gets_buttons(monkeypatch):
    monkeypatch.setattr(frames, "_SLOW_PLAY_SECONDS", -1)
    frame, count = frame_and_plays(Rows(), 5)
    assert count == 0
    assert frame["last"] == ["0,4", "0,0"]
    assert [each["clicks"] for each in frame["legal"]] == [[], []]
    frame, _ = frame_and_plays(Paths(), 5)
    assert all(each["clicks"] for each in frame["legal"])


def test_a_promotion_is_offered_as_pieces_with_the_queen_first():
    library("chess")
    board = Position.load("chess:fen=1r6/P6k/7p/8/8/8/8/K7 w - - 0 1").board
    legal = frames.frame([board], [], 0)["legal"]
    for end in ("0,0", "0,1"):
        pieces = [each["piece"] for each in legal if each["clicks"] == ["1,0", end]]
        assert all(glyph in piece for glyph, piece in zip("♛♜♝♞", pieces, strict=True))
    assert sum("piece" in each for each in legal) == 8


def test_moves_that_leave_the_same_piece_are_not_offered_as_pieces():
    class Alike(Text):
        def diagram(self):
            return Diagram(rows=[".X" if self.at else "X."])

    legal = frames.frame([Alike()], [], 0)["legal"]
    assert [each["clicks"] for each in legal] == [["0,0", "0,1"]] * 2
    assert not any("piece" in each for each in legal)
