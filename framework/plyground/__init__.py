"""Plyground: a referee, a plugin system and an AI service for two-player board games.

Each name is imported when it is first used, so a bot's process loads no tournament code.
"""

from importlib import import_module

from plyground.version import VERSION

TYPE_CHECKING = False  # mypy and editors know this name, and `typing` is slow to import
if TYPE_CHECKING:
    from plyground.audits.audit import audit_player
    from plyground.audits.result import AuditResult
    from plyground.errors import (
        BoardError,
        IllegalMoveError,
        NoResult,
        PlygroundError,
        SpecError,
        StoreError,
        UnknownNameError,
    )
    from plyground.formats.archives import read_games
    from plyground.game.analysis import Analysis
    from plyground.game.board import Board, Outcome
    from plyground.game.diagram import Diagram
    from plyground.game.moves import Move, Side, other
    from plyground.game.player import (
        Choice,
        Forfeit,
        ForfeitCode,
        Limit,
        Player,
        Quit,
        TakeBack,
        Turn,
    )
    from plyground.game.records import Fault, GameRecord, Solution, Value
    from plyground.matches.game import Game
    from plyground.matches.play import choose_move, play_game, play_match
    from plyground.matches.result import MatchResult
    from plyground.registry.catalog import Catalog, Entry
    from plyground.registry.hooks import (
        Program,
        RegisterBoard,
        RegisterCommand,
        RegisterEngine,
        RegisterFormat,
        RegisterPlayer,
        RegisterProtocol,
        RegisterSolver,
        RegisterTransport,
        hookimpl,
    )
    from plyground.registry.options import Option
    from plyground.registry.position import Position, load_board
    from plyground.registry.registry import Registry
    from plyground.registry.specs import Spec
    from plyground.search.analyse import analyse
    from plyground.search.review import ReviewedMove, review_game
    from plyground.search.solve import solve
    from plyground.seats.sources import load_bot
    from plyground.stats.score import Score
    from plyground.tournaments.run import run_tournament
    from plyground.tournaments.standings import Standing, Standings

__version__ = VERSION

__all__ = [
    "Analysis",
    "AuditResult",
    "Board",
    "BoardError",
    "Catalog",
    "Choice",
    "Diagram",
    "Entry",
    "Fault",
    "Forfeit",
    "ForfeitCode",
    "Game",
    "GameRecord",
    "IllegalMoveError",
    "Limit",
    "MatchResult",
    "Move",
    "NoResult",
    "Option",
    "Outcome",
    "Player",
    "PlygroundError",
    "Position",
    "Program",
    "Quit",
    "RegisterBoard",
    "RegisterCommand",
    "RegisterEngine",
    "RegisterFormat",
    "RegisterPlayer",
    "RegisterProtocol",
    "RegisterSolver",
    "RegisterTransport",
    "Registry",
    "ReviewedMove",
    "Score",
    "Side",
    "Solution",
    "Spec",
    "SpecError",
    "Standing",
    "Standings",
    "StoreError",
    "TakeBack",
    "Turn",
    "UnknownNameError",
    "Value",
    "analyse",
    "audit_player",
    "choose_move",
    "hookimpl",
    "load_board",
    "load_bot",
    "other",
    "play_game",
    "play_match",
    "read_games",
    "review_game",
    "run_tournament",
    "solve",
]

_HOMES = {
    "audits.audit": "audit_player",
    "audits.result": "AuditResult",
    "errors": "BoardError IllegalMoveError NoResult PlygroundError SpecError StoreError "
    "UnknownNameError",
    "formats.archives": "read_games",
    "game.analysis": "Analysis",
    "game.board": "Board Outcome",
    "game.diagram": "Diagram",
    "game.moves": "Move Side other",
    "game.player": "Choice Forfeit ForfeitCode Limit Player Quit TakeBack Turn",
    "game.records": "Fault GameRecord Solution Value",
    "matches.game": "Game",
    "matches.play": "choose_move play_game play_match",
    "matches.result": "MatchResult",
    "registry.catalog": "Catalog Entry",
    "registry.hooks": "RegisterBoard RegisterCommand RegisterPlayer RegisterSolver "
    "RegisterFormat RegisterEngine RegisterProtocol RegisterTransport Program hookimpl",
    "registry.options": "Option",
    "registry.position": "Position load_board",
    "registry.registry": "Registry",
    "registry.specs": "Spec",
    "search.analyse": "analyse",
    "search.review": "ReviewedMove review_game",
    "search.solve": "solve",
    "seats.sources": "load_bot",
    "stats.score": "Score",
    "tournaments.run": "run_tournament",
    "tournaments.standings": "Standing Standings",
}

if not TYPE_CHECKING:  # a checker that saw this would accept any misspelt name

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names.split():
                globals()[name] = value = getattr(import_module(f"plyground.{module}"), name)
                return value
        raise AttributeError(f"module 'plyground' has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]
