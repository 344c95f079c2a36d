"""`plyground predict`: a football score game, and an example of a plugin that adds a command."""

import random
from collections.abc import Callable
from typing import Annotated, TypeVar

from plyground import RegisterCommand, SpecError, hookimpl
from plyground.terminal import ask, say

FIXTURES = (
    ("Chelsea", "Man U"),
    ("Atalanta", "Napoli"),
    ("Bayern", "Frankfurt"),
    ("Barcelona", "Elche"),
)
MAX_GOALS = 20
# How often a side scores 0 to 6, in percent: about 1.5 goals a game at home, and 1.2 away.
_HOME_GOALS = (22, 33, 25, 13, 5, 1.5, 0.5)
_AWAY_GOALS = (30, 36, 22, 8.5, 2.6, 0.7, 0.2)

_T = TypeVar("_T")


def final_score(rng: random.Random) -> tuple[int, int]:
    """A plausible score that owes nothing to who is playing."""
    [home] = rng.choices(range(len(_HOME_GOALS)), _HOME_GOALS)
    [away] = rng.choices(range(len(_AWAY_GOALS)), _AWAY_GOALS)
    return home, away


def run(
    name: str | None, fixture: str | None, home: str | None, away: str | None, seed: int | None
) -> None:
    """Ask for each answer that was not given, then play the match."""
    say("Football predictions. Just for fun: the final score is random.")
    player = _answer(name, "--name", "Your name: ", _name)
    if fixture is None:
        for number, teams in enumerate(FIXTURES, 1):
            say(f"  {number}  {' v '.join(teams)}")
    home_team, away_team = _answer(
        fixture, "--fixture", f"Which match (1-{len(FIXTURES)})? ", _fixture
    )
    guess = (
        _answer(home, "--home", f"Goals for {home_team}: ", _goals),
        _answer(away, "--away", f"Goals for {away_team}: ", _goals),
    )
    score = final_score(random.Random(seed))
    say(f"\nYour prediction: {home_team} {guess[0]} - {guess[1]} {away_team}")
    say(f"Final score:     {home_team} {score[0]} - {score[1]} {away_team}")
    if guess == score:
        say(f"Spot on, {player}! Your prediction matched.")
    elif _result(*guess) == _result(*score):
        say(f"Close, {player}: the right result, but the score did not match.")
    else:
        say(f"Bad luck, {player}: your prediction did not match.")


def _result(home: int, away: int) -> str:
    if home == away:
        return "draw"
    return "home win" if home > away else "away win"


def _answer(given: str | None, flag: str, prompt: str, read: Callable[[str], _T]) -> _T:
    """Read the flag's text, or else ask. `read` raises ValueError to say what it expects."""
    if given is not None:
        try:
            return read(given.strip())
        except ValueError as error:
            raise SpecError(f"{flag} must be {error}") from None
    while True:
        try:
            return read(ask(prompt))
        except ValueError as error:
            say(f"Please type {error}.")


def _name(text: str) -> str:
    if not 0 < len(text) <= 40:
        raise ValueError("a name of 1 to 40 characters")
    return text


def _fixture(text: str) -> tuple[str, str]:
    for number, teams in enumerate(FIXTURES, 1):
        names = [str(number), *teams, " v ".join(teams)]
        if text.lower() in [name.lower() for name in names]:
            return teams
    raise ValueError(f"a number from 1 to {len(FIXTURES)}, or a team's name")


def _goals(text: str) -> int:
    if not (text.isdecimal() and len(text) < 9 and int(text) <= MAX_GOALS):
        raise ValueError(f"a whole number from 0 to {MAX_GOALS}")
    return int(text)


@hookimpl
def register_commands(register: RegisterCommand) -> None:
    from typer import Option  # here, since bots' processes load this module too

    def predict(
        name: Annotated[str | None, Option(help="Your name.")] = None,
        fixture: Annotated[str | None, Option(help="1 to 4, or a team's name.")] = None,
        home: Annotated[str | None, Option(metavar="GOALS", help="The home side's goals.")] = None,
        away: Annotated[str | None, Option(metavar="GOALS", help="The away side's goals.")] = None,
        seed: Annotated[int | None, Option(help="Get the same final score again.")] = None,
    ) -> None:
        """Predict a football score, for fun: the result is random.

        \b
        Example:
          plyground predict --name Ada --fixture 1 --home 2 --away 1
        """
        run(name, fixture, home, away, seed)

    register("predict", predict, menu="Football predictions")
