"""Plyground: a referee, a plugin system and an AI service for two-player board games."""

from plyground.board import Board, Diagram, Move, Outcome, Side, other
from plyground.botfile import load_bot
from plyground.errors import (
    BoardError,
    IllegalMoveError,
    PlygroundError,
    SpecError,
    UnknownNameError,
)
from plyground.hooks import (
    RegisterBoard,
    RegisterCommand,
    RegisterPlayer,
    RegisterSolver,
    RegisterTransport,
    hookimpl,
)
from plyground.match import choose_move, play_game
from plyground.player import Choice, Forfeit, Limit, Player, Quit, TakeBack, Turn
from plyground.position import Position, load_board
from plyground.records import GameRecord, Solution
from plyground.registry import Registry
from plyground.search.analyse import Analysis, analyse
from plyground.search.solve import solve
from plyground.specs import Spec

__version__ = "1.0.0"

__all__ = [
    "Analysis",
    "Board",
    "BoardError",
    "Choice",
    "Diagram",
    "Forfeit",
    "GameRecord",
    "IllegalMoveError",
    "Limit",
    "Move",
    "Outcome",
    "Player",
    "PlygroundError",
    "Position",
    "Quit",
    "RegisterBoard",
    "RegisterCommand",
    "RegisterPlayer",
    "RegisterSolver",
    "RegisterTransport",
    "Registry",
    "Side",
    "Solution",
    "Spec",
    "SpecError",
    "TakeBack",
    "Turn",
    "UnknownNameError",
    "analyse",
    "choose_move",
    "hookimpl",
    "load_board",
    "load_bot",
    "other",
    "play_game",
    "solve",
]
