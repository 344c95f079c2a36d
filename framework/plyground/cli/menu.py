"""The menu that `plyground` shows when it is given no command. Plugins' offerings appear in it."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

import typer

from plyground.cli.apps import new_app, plugin_commands
from plyground.cli.commands.games import summary
from plyground.cli.commands.replay import show_review, step_through
from plyground.cli.commands.scores import show_scores
from plyground.cli.game_view import GameView
from plyground.cli.questions import ask_again, ask_name, ask_starter, choose, notes_on, with_option
from plyground.core.board import side_name
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.core.turn import Quit
from plyground.errors import PlygroundError
from plyground.matches.keeping import resumed
from plyground.matches.play import open_match, run_match
from plyground.positions.position import DEFAULT_BOARD, load_board
from plyground.registry.registry import Registry
from plyground.storage import kept, queries
from plyground.storage.store import Store, scores_file
from plyground.terminal import EndOfInput, say

_WEAKEST_FIRST = ("random", "sensible", "tactician", "minimax")
_LEVELS = {
    f"minimax:level={level}": note
    for level, note in {
        1: "A beginner",
        3: "Careless at times",
        6: "Looks a few moves ahead",
        8: "Strong, with lapses",
    }.items()
}
_LISTED = 10
_USUAL_OPPONENT = "minimax:level=6"


class Menu:
    """Asks what to do until told to exit."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._name = "Player"

    def run(self) -> None:
        """Show the menu again after each choice."""
        actions: dict[str, Callable[[], object]] = {
            "Human against human": self._two_people,
            "Human against the computer": self._one_person,
            "Computer against computer": self._no_people,
            "High scores": lambda: show_scores(scores_file()),
        }
        later: dict[str, Callable[[], object]] = {
            "Continue a game": self._continue,
            "Past games and reviews": self._past,
        }
        for name, function in plugin_commands(self._registry).items():
            if (entry := self._registry.commands[name]).menu:
                (later if entry.fallback else actions)[entry.menu] = partial(
                    self._command, name, function
                )
        actions |= later  # so that piped answers keep their numbers
        while True:
            try:
                chosen = choose("Plyground", [*actions, "Exit"], "Human against the computer")
            except (EndOfInput, Quit):
                return
            if chosen == "Exit":
                return
            try:
                actions[chosen]()
            except Quit:
                continue
            except EndOfInput:
                raise
            except PlygroundError as error:
                say(f"Error: {error}", error=True)

    def _two_people(self) -> None:
        board = self._board()
        names = [
            ask_name("First player's name", "Player 1"),
            ask_name("Second player's name", "Player 2"),
        ]
        questions = f"Which mark for {names[0]}?", f"Which side for {names[0]}?"
        self._play(board, ["human", "human"], names, *self._seating(board, names, *questions))

    def _one_person(self) -> None:
        board = self._board()
        opponent = self._bot("How strong an opponent?", board, _USUAL_OPPONENT)
        self._name = ask_name("Your name", self._name)
        seating = self._seating(board, [self._name, opponent], "Your mark?", "Your side?")
        self._play(board, ["human", opponent], [self._name], *seating)

    def _no_people(self) -> None:
        board = self._board()
        start = load_board(board, registry=self._registry)
        players = [
            self._bot(f"Who plays {side_name(start, 0)}?", board, "random"),
            self._bot(f"Who plays {side_name(start, 1)}?", board, "sensible"),
        ]
        self._play(board, players, [], "X", 0)

    def _seating(
        self, board: str, names: Sequence[str], mark_question: str, side_question: str
    ) -> tuple[str | None, int]:
        """The first person's mark, and the index of whoever starts."""
        diagram = load_board(board, registry=self._registry).diagram()
        if diagram and diagram.sides:
            return None, diagram.sides.index(choose(side_question, diagram.sides, diagram.sides[0]))
        return choose(mark_question, ["X", "O"], "X"), ask_starter(names)

    def _continue(self) -> None:
        with Store(scores_file()) as store:
            found = [each for each in kept.unfinished(store) if not each.seating.with_friend]
        games = {
            f"{summary(each.game).rpartition('. ')[0]} (ID {each.id})": each.id
            for each in found[:_LISTED]
        }
        if not games:
            say("\nThere is no game to continue.")
            return
        with resumed(
            games[choose("Which game?", list(games), next(iter(games)))], self._registry
        ) as match:
            run_match(match, 1, save=True, view=GameView(match=match))

    def _past(self) -> None:
        before = None
        while True:
            with Store(scores_file()) as store:
                found = queries.latest_games(store, _LISTED + 1, before)
            games = {f"{summary(game)} (ID {n})": (n, game) for n, game in found[:_LISTED]}
            if not games:
                say("\nNo games have been stored yet.")
                return
            older = ["Older games"] * (len(found) > _LISTED)
            chosen = choose("Which game?", [*games, *older], next(iter(games)))
            if chosen in games:
                break
            before = found[_LISTED - 1][0]
        review = choose("What now?", ["Review it", "Step through it"], "Review it") == "Review it"
        (show_review if review else step_through)(*games[chosen], self._registry)

    def _board(self) -> str:
        def check(spec: str) -> None:
            load_board(spec, registry=self._registry)

        boards = sorted(
            self._registry.boards, key=lambda e: (e.fallback, "" if e.is_bundled else e.name)
        )
        notes = notes_on(boards)
        board = choose("Which game?", list(notes), DEFAULT_BOARD, list(notes.values()), check)
        options = self._registry.boards[board].options.values() if board in notes else ()
        # Piped answers give options in the spec, since they cannot see what is asked.
        for option in (option for option in options if option.type is int and sys.stdin.isatty()):
            board = with_option(board, option, check)
        check(board)
        return board

    def _bot(self, question: str, board: str, default: str) -> str:
        def check(spec: str) -> None:
            parsed = Spec.parse(spec)
            entry = self._registry.players[parsed.name]
            entry.build(entry.values(parsed.options), self._registry)

        order = {name: str(place) for place, name in enumerate(_WEAKEST_FIRST)}
        bots = sorted(
            (bot for bot in self._registry.players if not bot.interactive),
            key=lambda bot: (bot.fallback, order.get(bot.name, bot.name)),
        )
        game = Spec.parse(board).name
        notes = notes_on(bot for bot in bots if not bot.boards or game in bot.boards) | _LEVELS
        return choose(question, list(notes), default, list(notes.values()), check)

    def _play(
        self, board: str, players: list[str], names: list[str], mark: str | None, first: int
    ) -> None:
        opener = "ab"[first]
        while True:
            with open_match(
                players, self._registry, MatchSettings(), board=board, first=opener, people=names
            ) as match:
                view = GameView(match=match, mark=mark, watch=not names)
                if not run_match(match, 1, save=True, view=view).games or not ask_again():
                    return

    def _command(self, name: str, function: Callable[..., object]) -> None:
        say()
        app = new_app()
        app.command(name)(function)
        command = typer.main.get_command(app)
        try:
            command.invoke(command.make_context(name, [], obj=self._registry))
        except typer.Exit:
            return
