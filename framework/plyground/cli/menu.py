"""The menu that `plyground` shows when it is given no command. What plugins add appears in it."""

import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

import typer

from plyground.cli.commands.games import summary
from plyground.cli.commands.replay import show_review, step_through
from plyground.cli.commands.scores import show_scores
from plyground.cli.game_view import GameView
from plyground.cli.questions import (
    Item,
    ask_name,
    ask_option,
    ask_to_play_again,
    choose,
    choose_spec,
)
from plyground.core.board import Board, diagram_of, side_name
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.core.turn import Quit
from plyground.errors import PlygroundError, SpecError
from plyground.files.places import scores_file
from plyground.matches.play import open_match, run_match
from plyground.matches.recorder import resume_match
from plyground.positions.position import DEFAULT_BOARD, load_board
from plyground.registry.catalog import Entry
from plyground.registry.commands import as_command
from plyground.registry.families import GameInfo
from plyground.registry.options import as_text
from plyground.registry.registry import Registry
from plyground.storage import queries, saved_games
from plyground.storage.store import Store
from plyground.terminal import EndOfInput, draw, say
from plyground.terminal.boards import name_sides

_GAMES_ON_A_PAGE = 10
_COMPUTER = "computer"
_DEFAULT_OPPONENT = f"{_COMPUTER}:level=6"
_DEFAULT_PAIR = ("random", "sensible")  # when two computers play
_MARKS = ("X", "O")


class Menu:
    """Asks what to do, until it is told to exit."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._name = "Player"

    def run(self, commands: Iterable[str]) -> None:
        """Show the menu, with those of the plugins' `commands` that have a title for it."""
        actions: dict[str, Callable[[], object]] = {
            "Human against the computer": self._one_person,
            "Human against human": self._two_people,
            "Computer against computer": self._two_computers,
            "Continue a game": self._continue_game,
            "Past games and reviews": self._past_games,
            "High scores": lambda: show_scores(scores_file(), self._registry),
        }
        for name in commands:
            if title := self._registry.commands[name].menu:
                actions[title] = partial(self._run_command, name)
        titles = [*actions, "Exit"]
        while True:
            try:
                chosen = titles[choose("Plyground", titles)]
            except (EndOfInput, Quit):
                return
            if chosen == "Exit":
                return
            try:
                actions[chosen]()
            except Quit:
                continue
            except EndOfInput:  # a PlygroundError too, but there is nobody left to ask
                raise
            except PlygroundError as error:
                say(f"Error: {error}", error=True)

    def _one_person(self) -> None:
        board = self._ask_board()
        opponent = self._ask_player("How strong an opponent?", board, _DEFAULT_OPPONENT)
        self._name = ask_name("Your name", self._name)
        mark, starter = self._ask_sides(board, [self._name, opponent])
        self._play(board, ["human", opponent], [self._name], mark, starter)

    def _two_people(self) -> None:
        board = self._ask_board()
        names = [
            ask_name("First player's name", "Player 1"),
            ask_name("Second player's name", "Player 2"),
        ]
        mark, starter = self._ask_sides(board, names)
        self._play(board, ["human", "human"], names, mark, starter)

    def _two_computers(self) -> None:
        board = self._ask_board()
        start = self._load_board(board)
        players = [
            self._ask_player(f"Who plays {side_name(start, side)}?", board, _DEFAULT_PAIR[side])
            for side in (0, 1)
        ]
        self._play(board, players, [], "X", 0)

    def _continue_game(self) -> None:
        with Store(scores_file()) as store:
            games = [each for each in saved_games.unfinished(store) if not each.needs_a_browser]
        if not games:
            say("\nThere is no game to continue.")
            return
        titles = []
        for saved in games[:_GAMES_ON_A_PAGE]:
            without_result = summary(saved.record, self._registry).rpartition(". ")[0]
            titles.append(f"{without_result} (ID {saved.id})")
        chosen = games[choose("Which game?", titles)]
        with resume_match(chosen.id, self._registry) as match:
            run_match(match, 1, save=True, view=GameView(match=match))

    def _past_games(self) -> None:
        chosen = _ask_past_game(self._registry)
        if chosen is None:
            say("\nNo games have been stored yet.")
            return
        game_id, game = chosen
        if choose("What now?", ["Review it", "Step through it"]) == 0:
            show_review(game_id, game, self._registry)
        else:
            step_through(game_id, game, self._registry)

    def _run_command(self, name: str) -> None:
        say()
        command = as_command(name, self._registry.commands[name].target)
        with suppress(typer.Exit):
            command.invoke(command.make_context(name, [], obj=self._registry))

    def _ask_board(self) -> str:
        """Ask for a game, explain it, ask for its options and draw it."""
        spec = self._ask_game()
        game = self._registry.boards.describe(spec)
        if game.problem:
            raise SpecError(game.problem)
        say(f"\n{game.title}")
        for paragraph in filter(None, game.rules.split("\n\n")):
            say(f"\n{' '.join(paragraph.split())}")
        if spec == game.spec and game.options:  # a spec that was typed has its options already
            spec = self._ask_options(game)
        start = self._load_board(spec)
        name_sides()  # or it would be drawn from the last game's point of view
        draw(start)
        return spec

    def _ask_game(self) -> str:
        boards = self._registry.boards
        entries = boards.in_menu_order()
        of_families = [game for entry in entries if entry.family for game in entry.games()]
        spec = choose_spec(
            "Which game?",
            [_item(entry) for entry in entries],
            DEFAULT_BOARD,
            self._load_board,
            unlisted=[Item(game.title, game.spec) for game in of_families],
        )
        if spec not in boards or not boards[spec].family:
            return spec
        games = sorted(boards[spec].games(), key=lambda game: game.title.lower())
        if all(game.problem for game in games):
            raise SpecError(games[0].problem if games else f"{boards[spec].title} lists no game")
        titles = [game.title for game in games]
        return games[choose(f"Which game from {boards[spec].title}?", titles)].spec

    def _ask_options(self, game: GameInfo) -> str:
        """Ask for the options that matter, name the others, and give the spec."""
        options = game.options.values()
        required = [option for option in options if option.is_required]
        others = [option for option in options if not option.is_required]
        # Piped answers cannot see what is asked, so they give any options in the spec. And a game
        # that has no size or number to choose is nearly always wanted as it is.
        asked = []
        if sys.stdin.isatty() and any(option.type is int for option in others):
            asked = [option for option in others if option.type is not str]
        say()
        if unasked := [option for option in others if option not in asked]:
            defaults = ", ".join(f"{option.name}={as_text(option.default)}" for option in unasked)
            say(f"Options: {defaults}")
        spec = game.spec
        for option in required:
            spec = ask_option(spec, option, Spec.parse)  # no board can be built until all are known
        if required:
            self._load_board(spec)
        for option in asked:
            spec = ask_option(spec, option, self._load_board)
        return spec

    def _ask_player(self, question: str, board: str, default: str) -> str:
        items = []
        for entry in self._registry.players.in_menu_order():
            plays_this_board = not entry.boards or Spec.name_of(board) in entry.boards
            is_offered = entry.in_menus and not entry.interactive
            if is_offered and plays_this_board and not entry.needs_options:
                items += [*_level_items(entry), _item(entry)]
        return choose_spec(question, items, default, self._build_player)

    def _ask_sides(self, board: str, names: Sequence[str]) -> tuple[str | None, int]:
        """The first person's mark, if the game has marks, and the index of whoever starts."""
        first, second = names
        diagram = diagram_of(self._load_board(board))
        if diagram and diagram.sides:
            return None, choose(f"{first}, which side?", diagram.sides)
        mark = _MARKS[choose(f"{first}, which mark?", _MARKS)]
        if second == first:
            second = f"the other {second}"
        return mark, choose("Who starts?", [first, second])

    def _load_board(self, spec: str) -> Board:
        return load_board(spec, registry=self._registry)

    def _build_player(self, spec: str) -> object:
        parsed = Spec.parse(spec)
        entry = self._registry.players[parsed.name]
        return entry.build(entry.values(parsed.options), self._registry)

    def _play(
        self, board: str, players: list[str], people: list[str], mark: str | None, starter: int
    ) -> None:
        """Play one game after another, until a person quits or has had enough."""
        first = "a" if starter == 0 else "b"
        while True:
            with open_match(
                players, self._registry, MatchSettings(), board=board, first=first, people=people
            ) as match:
                view = GameView(match=match, mark=mark, watch=not people)
                result = run_match(match, 1, save=True, view=view)
            if not result.games or not ask_to_play_again():
                return


def _ask_past_game(registry: Registry) -> tuple[int, GameRecord] | None:
    """Ask for a stored game, a page at a time. It gives the game with its id, or None."""
    before_id = None
    while True:
        with Store(scores_file()) as store:
            found = queries.latest_games(store, _GAMES_ON_A_PAGE + 1, before_id)
        if not found:
            return None
        page = found[:_GAMES_ON_A_PAGE]
        titles = [f"{summary(game, registry)} (ID {game_id})" for game_id, game in page]
        if len(found) > len(page):
            titles.append("Older games")
        index = choose("Which game?", titles)
        if index < len(page):
            return page[index]
        before_id, _ = page[-1]


def _item(entry: Entry) -> Item:
    first_sentence = entry.summary.partition(". ")[0].rstrip(".")
    return Item(entry.title, entry.name, textwrap.shorten(first_sentence, 60, placeholder="..."))


def _level_items(player: Entry) -> list[Item]:
    """A line for each of a player's levels."""
    if player.is_bundled and player.name != _COMPUTER:
        return []  # the computer plays in these players' ways, so its levels stand for theirs
    return [
        Item(f"{player.title}, level {level}", player.at_level(level), description)
        for level, description in player.levels.items()
    ]
