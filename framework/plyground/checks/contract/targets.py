"""Checking whatever an argument stands for: a board, a player, or a class's submissions."""

from dataclasses import replace
from pathlib import Path

from plyground.checks.contract import boards, players
from plyground.checks.contract.result import Checked
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.errors import NoResult, SpecError, UnknownNameError
from plyground.frontend import progress, setting
from plyground.positions.position import DEFAULT_BOARD, Position
from plyground.registry.loader import has_hooks, source_of
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource
from plyground.seats.resolving import on_disk, require_sandbox, resolve
from plyground.text import quoted, suggestion
from plyground.tournaments.entrants import Entrant, gather, holds_submissions


def check_target(
    target: str,
    board: str | None,
    games: int | None,
    seed: int,
    registry: Registry,
    settings: MatchSettings,
    *,
    ungraded: bool = False,
) -> Checked:
    """Run the checks that suit `target`. `board` and `ungraded` are for a player.

    A folder or a zip is always checked as it would be graded, since it may be somebody else's.
    """
    player_games = games or players.GAMES
    names_a_board = Spec.name_of(target) in registry.boards
    if not names_a_board and holds_submissions(target, registry):
        board = board or DEFAULT_BOARD
        return _check_submissions(target, board, player_games, seed, registry, settings)

    source = None if names_a_board else _bot_on_disk(target, registry)
    source = source or _registered_or_remote(target, registry)
    if not (source or names_a_board):
        name = Spec.parse(target).name
        names = [entry.name for entry in (*registry.boards, *registry.players)]
        raise UnknownNameError(
            f"there is no board or player {quoted(name)}; {suggestion(name, names)}. "
            f"For one of your own, give its file to {setting('plugin')}"
        )
    # A board and a player may share a name, and then both are checked.
    checked = Checked()
    if names_a_board and not Spec.parse(target).address:
        checked |= boards.check(target, games, seed, registry)
    if source:
        checked |= players.check(
            source, board, player_games, seed, registry, settings, ungraded=ungraded
        )
    return checked


def _bot_on_disk(target: str, registry: Registry) -> PlayerSource | None:
    source = on_disk(target, registry)
    file = Path(target)
    if source and file.suffix == ".py" and has_hooks(file) and "choose_move" not in source_of(file):
        raise SpecError(
            f"{target} is a plugin, not a bot; give it to {setting('plugin')}, and check its "
            "board or player by name"
        )
    return source


def _registered_or_remote(target: str, registry: Registry) -> PlayerSource | None:
    spec = Spec.parse(target)
    if spec.address or spec.name in registry.players:
        return resolve(target, registry)
    return None


def _check_submissions(
    path: str, board: str, games: int, seed: int, registry: Registry, settings: MatchSettings
) -> Checked:
    board = Position.load(board, registry=registry).spec
    settings = replace(settings, private=(path,))
    entrants = gather([path], board, registry, sandbox=settings.sandbox)
    if not entrants:
        raise SpecError(f"{path} holds no submission; give a bot's file, folder or zip")
    require_sandbox((entrant.source for entrant in entrants if not entrant.failure), settings)

    def check(entrant: Entrant) -> Checked:
        if entrant.failure:
            return players.unable(entrant.failure.message)
        try:
            return players.check(entrant.source, board, games, seed, registry, settings)
        except NoResult:
            raise  # something failed, which says nothing of this student
        except SpecError as error:
            return players.unable(f"could not play: {error}")

    if len(entrants) == 1:
        return check(entrants[0])
    results = {}
    with progress("Checking", len(entrants)) as advance:
        for entrant in entrants:
            results[entrant.label] = check(entrant)
            advance(1)
    return Checked(
        {label: each.first_problem for label, each in results.items()}, submissions=results
    )
