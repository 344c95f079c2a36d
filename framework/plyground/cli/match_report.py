"""What `play` prints of a match as a whole, however long it is and however it ends."""

import json
import shutil
import tempfile
from collections import defaultdict
from typing import IO

from plyground.cli.output import explain_ending, show_totals
from plyground.core.record import GameRecord
from plyground.errors import NoResult
from plyground.matches.fault_kinds import MOST_CRASHES, FaultKinds, side_at_fault
from plyground.matches.match import Match
from plyground.matches.result import MatchTally
from plyground.terminal import say
from plyground.text import count

_JSON_IN_MEMORY = 1 << 20  # bytes


class MatchReport:
    """Takes each game as it ends. At the end of its `with`, it prints what they came to.

    With `json_to`, that is JSON on that stream. With `has_view`, each game has been shown already.
    """

    def __init__(
        self, match: Match, *, has_view: bool, verbose: bool, json_to: IO[str] | None, times: bool
    ) -> None:
        self.tally = MatchTally.of(match)
        self._match = match
        self._has_view = has_view
        self._verbose = verbose
        self._json_to = json_to
        self._times = times
        self._faults: dict[int, FaultKinds] = defaultdict(FaultKinds)
        """By the index of the player whose faults they are."""
        self._unexplained = 0

    def __enter__(self) -> None:
        # The games' JSON has to wait, since the score comes before it.
        self._games_json = tempfile.SpooledTemporaryFile(_JSON_IN_MEMORY, "w+")

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        with self._games_json:
            was_stopped = isinstance(error, KeyboardInterrupt | NoResult)
            if error and not (was_stopped or self.tally.games):
                return
            if self._unexplained:
                say(f"\n--verbose explains the other {count(self._unexplained, 'forfeit')}.")
            if self._faults:
                say()
            if self._json_to:
                self._write_json(self._json_to)
            elif self.tally.games or not error:
                self._show_summary()

    def add(self, game: GameRecord) -> None:
        """Take the next game."""
        if self._json_to:
            written = json.dumps(self.tally.game_json(game, times=self._times), allow_nan=False)
            self._games_json.write(f", {written}" if self.tally.games else written)
        self.tally.add(game)
        if game.fault and not self._has_view:
            self._note_forfeit(game)

    def _note_forfeit(self, game: GameRecord) -> None:
        """Explain each player's first forfeit of each kind; or, if `verbose`, every forfeit."""
        faults = self._faults[game.player_index(side_at_fault(game))]
        kind = faults.add(game)
        crashes = sum(each.code == "crash" for each in faults.kinds.values())
        is_too_many = kind.code == "crash" and crashes > MOST_CRASHES
        if self._verbose or (kind.games == 1 and not is_too_many):
            explain_ending(f"Game {self.tally.games}: {game.result()}", game)
        else:
            self._unexplained += 1

    def _write_json(self, out: IO[str]) -> None:
        self._games_json.seek(0)
        out.write(json.dumps(self.tally.to_json()).removesuffix("}") + ', "games": [')
        shutil.copyfileobj(self._games_json, out)
        print("]}", file=out, flush=True)

    def _show_summary(self) -> None:
        if self.tally.games > 1 or (self.tally.games and not self._has_view):
            say(str(self.tally))
        for index, faults in sorted(self._faults.items()):
            if len(faults.kinds) > 1:
                name = faults.commonest()[0].game.players[index]
                say(f"The forfeits of {name}: {faults.summary()}.")
        show_totals(self.tally.totals.to_json())
        if not self._match.has_people and self._match.game_seed is None:
            say(f"Seed: {self._match.seed}")
