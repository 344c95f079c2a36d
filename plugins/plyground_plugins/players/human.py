"""A person at the terminal."""

import plyground
from plyground import (
    Board,
    Choice,
    IllegalMoveError,
    Limit,
    Move,
    Position,
    Quit,
    RegisterPlayer,
    Registry,
    TakeBack,
    Turn,
    hookimpl,
    move_names,
)
from plyground.terminal import ask, diagram_of, draw, move_name, say, who

_MAX_LISTED = 50
_COMMANDS = """\
  hint    see what each move is worth
  undo    take back a move
  resign  give up this game
  quit    leave, and keep the game for later
  help    show this again"""
_PROSPECTS = {
    "win": "You can force a win",
    "draw": "With best play it is a draw",
    "loss": "Best play beats you, but that holds out longest",
    "unknown": "That looks best",
}


class Human:
    """You, typing moves at a prompt."""

    def __init__(self, *, registry: Registry) -> None:
        self.took_a_hint = False
        self._registry = registry
        self._history_at_undo: tuple[Move, ...] | None = None

    def __call__(self, turn: Turn) -> Choice:
        self._show(turn)
        while True:
            text = ask(f"{who(turn.side)}, your move: ")
            # A game may have a move that is spelt like a command, and then the move wins.
            if text in turn.board.legal_moves():
                return self._choice(text)
            match text.lower():
                case "help" | "?":
                    self._help(turn)
                case "hint":
                    self._hint(turn)
                case "undo":
                    self._history_at_undo = turn.history
                    raise TakeBack
                case "resign":
                    return self._choice(None)
                case "quit" | "exit" | "q":
                    raise Quit
                case _:
                    position = Position(turn.board_spec, turn.history, turn.board)
                    try:
                        return self._choice(position.parse_move(text))
                    except IllegalMoveError as error:
                        reason = str(error)
                        say(f"{reason[:1].upper()}{reason[1:]}.")

    def _show(self, turn: Turn) -> None:
        """Draw the board, and say what came of any undo."""
        history_at_undo = self._history_at_undo
        self._history_at_undo = None
        # The referee asks again from the same position when there was nothing to take back.
        if history_at_undo == turn.history:
            say("There is no move to take back.")
            return
        if history_at_undo:
            taken_back = history_at_undo[len(turn.history) :]
            say(f"Took back {' '.join(move_names(turn.board, taken_back))}.")
        draw(turn.board, before=self._previous_board(turn))
        if diagram_of(turn.board) is None:
            say(f"Moves: {_listed_moves(turn.board)}")

    def _choice(self, move: Move | None) -> Choice:
        if self.took_a_hint:
            return Choice(move, {"hint": True})
        return Choice(move)

    def _previous_board(self, turn: Turn) -> Board | None:
        if not (turn.history and turn.board_spec):
            return None
        return Position.replay(turn.board_spec, turn.history[:-1], registry=self._registry).board

    def _help(self, turn: Turn) -> None:
        rules = self._registry.boards.describe(turn.board_spec).rules
        for paragraph in filter(None, rules.split("\n\n")):
            say(" ".join(paragraph.split()))
        say(f"Moves now: {_listed_moves(turn.board)}\n{_COMMANDS}")

    def _hint(self, turn: Turn) -> None:
        board = turn.board
        self.took_a_hint = True
        self._registry.prepare_solvers(board)
        adviser = plyground.Adviser(turn.board_spec, registry=self._registry)
        found = adviser.analyse(board, Limit(seconds=1), each_move=True)
        scores = found.each_move
        shown = sorted(scores, key=lambda move: -scores[move].score)[:_MAX_LISTED]
        draw(board, notes={move: scores[move].worth for move in shown})

        key = "With best play, W wins, L loses and D draws; W3 wins within 3 plies."
        if not all(scores[move].is_proven for move in shown):
            key += " A number is a guess, from -99 to +99."
        say(key)

        prospect = _PROSPECTS[found.value]
        if len(found.moves) == len(scores) > 1:
            say(f"Hint: play any move. They are all equal. {prospect}.")
        else:
            best = " or ".join(move_name(board, move) for move in found.moves[:3])
            say(f"Hint: play {best}. {prospect}.")


def _listed_moves(board: Board) -> str:
    moves = board.legal_moves()
    listed = " ".join(move_name(board, move) for move in moves[:_MAX_LISTED])
    if len(moves) > _MAX_LISTED:
        return f"{listed} and {len(moves) - _MAX_LISTED} more"
    return listed


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register("human", Human, title="Human", interactive=True)
