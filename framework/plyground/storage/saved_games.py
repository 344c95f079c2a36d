"""Games that are saved as they are played, so that they can be continued, and the links to them.

A saved game is a row of `kept_games`. Its `game` is a JSON object with the columns of
`to_row` and `game_id`. Its `seating` is one with `specs`, `folder`, `settings`, `with_friend` and
perhaps `labels`, `times_people`, `turn_seconds`, `proposal` and `rematch`.
"""

import json
import logging
import secrets
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from plyground.core.moves import Side
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.errors import PlygroundError, SpecError
from plyground.storage.queries import game_by_id
from plyground.storage.rows import from_row, sides_from_bits, sides_to_bits, to_row
from plyground.storage.scores import add_to_scores
from plyground.storage.store import Store, now

log = logging.getLogger("plyground")

Role: TypeAlias = Literal["host", "friend", "invite", "spent", "watch"]


class Stale(PlygroundError):
    """The game has been changed or deleted since it was read."""


ProposalKind: TypeAlias = Literal["draw", "takeback", "rematch"]


class Proposal(NamedTuple):
    """What one of two friends has asked of the other. It is stored as a list of these three."""

    kind: ProposalKind
    side: Side
    is_declined: bool = False


@dataclass(frozen=True, kw_only=True)
class SavedGame:
    """A game, with all that it takes to go on with it. `write` fills in the fields from `id` on."""

    record: GameRecord
    specs: tuple[str, ...]
    """Each side's player."""
    labels: tuple[str, ...] = ("", "")
    """The label that each side's player was given, if any."""
    folder: str = ""
    """Where the specs' paths start from."""
    settings: MatchSettings = field(default_factory=MatchSettings)
    with_friend: bool = False
    """Whether one side belongs to whoever holds its link."""
    times_people: bool = False
    """Whether people are held to the clock, as in a browser. In a terminal, only bots are."""
    turn_seconds: float = 0.0
    """How long the clock of the person to move had run, when that was last noted."""
    proposal: Proposal | None = None
    rematch: int | None = None
    """The id of the game that two friends went on to."""
    id: int = 0
    revision: int = 0
    """How many times it has been written."""
    updated_at: str = ""
    finished_as: int | None = None
    """Its id among the finished games."""

    @property
    def needs_a_browser(self) -> bool:
        """Whether it has what a terminal lacks: a friend's seat, or a person's clock."""
        return self.with_friend or self.times_people


class Link(NamedTuple):
    """A secret that opens one saved game, with the sides that it plays or offers."""

    token: str
    game_id: int
    role: Role
    sides: frozenset[Side]


def write(store: Store, saved: SavedGame) -> SavedGame:
    """Store a game, and return it as stored. One that is finished goes into the scores too.

    This raises `Stale` if anybody else has written it meanwhile, so a game has only one result.
    """
    saved = replace(saved, revision=saved.revision + 1, updated_at=now())
    seating = {
        "specs": list(saved.specs),
        "labels": list(saved.labels),
        "folder": saved.folder,
        "settings": saved.settings.to_json(),
        "with_friend": saved.with_friend,
        "times_people": saved.times_people,
        "turn_seconds": saved.turn_seconds,
        "proposal": saved.proposal,
        "rematch": saved.rematch,
    }
    values = {
        "id": saved.id,
        "updated_at": saved.updated_at,
        "revision": saved.revision,
        "game": json.dumps(game_to_json(saved.record)),
        "finished_as": saved.finished_as,
        "seating": json.dumps(seating),
    }
    with store.transaction() as db:
        if saved.id:
            updated = db.execute(
                "UPDATE kept_games SET updated_at = :updated_at, revision = :revision,"
                " game = :game, seating = :seating"
                " WHERE id = :id AND revision = :revision - 1 AND finished_as IS :finished_as",
                values,
            )
            if not updated.rowcount:
                raise Stale("the game has moved on somewhere else")
        else:
            inserted = db.execute(
                "INSERT INTO kept_games (updated_at, revision, finished_as, game, seating)"
                " VALUES (:updated_at, :revision, :finished_as, :game, :seating)",
                values,
            )
            saved = replace(saved, id=inserted.lastrowid or 0)
        if saved.record.finished and saved.finished_as is None:
            saved = _score(store, saved)
    return saved


def game_to_json(record: GameRecord) -> dict[str, object]:
    """Write a saved game's `game`."""
    return to_row(record) | {"game_id": record.game_id}


def game_from_json(game: dict[str, Any], *, finished: bool) -> GameRecord:
    """Read a saved game's `game`."""
    return replace(from_row(game), finished=finished, game_id=game["game_id"])


def note_turn_seconds(store: Store, games: Iterable[SavedGame]) -> list[int]:
    """Store each `turn_seconds`, with no new revision. Return the ids of any stale games."""
    stale = []
    with store.transaction() as db:
        for saved in games:
            updated = db.execute(
                "UPDATE kept_games SET seating = json_set(seating, '$.turn_seconds', ?)"
                " WHERE id = ? AND revision = ?",
                (saved.turn_seconds, saved.id, saved.revision),
            )
            if not updated.rowcount:
                stale.append(saved.id)
    return stale


def _score(store: Store, saved: SavedGame) -> SavedGame:
    """Add a game to the scores. It stays saved only if it has links, so that they go on working."""
    with store.transaction() as db:
        add_to_scores(store, [saved.record], saved.folder, saved.labels)
        [(game_id,)] = db.execute("SELECT max(id) FROM games")
        db.execute("UPDATE kept_games SET finished_as = ? WHERE id = ?", (game_id, saved.id))
        if not links_to(store, saved.id):
            delete(store, saved.id)
    return replace(saved, finished_as=game_id)


def read(store: Store, saved_id: int) -> SavedGame | None:
    """Return the game with that id, finished or not."""
    found = _select(store, "id = ?", saved_id)
    return found[0] if found else None


def unfinished(store: Store, most: int | None = None) -> list[SavedGame]:
    """Return the games that are not over, the last played first."""
    limit = -1 if most is None else most  # SQLite's way to say that there is no limit
    return _select(store, "finished_as IS NULL ORDER BY updated_at DESC, id DESC LIMIT ?", limit)


def count_unfinished(store: Store) -> int:
    """Return how many games are not over."""
    [(number,)] = store.rows("SELECT count(*) FROM kept_games WHERE finished_as IS NULL")
    return int(number)


def to_resume(store: Store, saved_id: int | None) -> SavedGame:
    """Return an unfinished game that one terminal may continue; with no id, the last played."""
    games = [saved for saved in unfinished(store) if not saved.needs_a_browser]
    if not games:
        raise SpecError("there is no game to continue; `plyground play` starts one")
    if saved_id is None:
        return games[0]
    for saved in games:
        if saved.id == saved_id:
            return saved
    ids = ", ".join(str(saved.id) for saved in games[:20])
    raise SpecError(f"there is no game {saved_id} to continue at a terminal; choose from {ids}")


def delete(store: Store, saved_id: int) -> None:
    """Forget a game and its links. Its result, if it has one, stays in the scores."""
    with store.transaction() as db:
        db.execute("DELETE FROM kept_games WHERE id = ?", (saved_id,))
        db.execute("DELETE FROM links WHERE kept_game = ?", (saved_id,))


def add_link(store: Store, saved_id: int, role: Role, sides: frozenset[Side] = frozenset()) -> Link:
    """Make a new link, which nobody could guess."""
    token = secrets.token_urlsafe(18)
    with store.transaction() as db:
        values = (token, saved_id, role, sides_to_bits(sides))
        db.execute("INSERT INTO links VALUES (?, ?, ?, ?)", values)
    return Link(token, saved_id, role, sides)


def share(store: Store, game_id: int) -> Link:
    """Return the link for watching a game in the scores. One that has none is saved to get it.

    The link leads to the saved game, whose id is never used again, as one in the scores may be.
    """
    with store.transaction():
        if found := _select(store, "finished_as = ?", game_id):
            saved = found[0]
        else:
            _, record = game_by_id(store, game_id)
            saved = write(store, SavedGame(record=record, specs=(), finished_as=game_id))
        return links_to(store, saved.id).get("watch") or add_link(store, saved.id, "watch")


def take_seat(store: Store, invite: Link) -> Link:
    """Spend an invitation, and give its seat a link of its own."""
    with store.transaction() as db:
        spent = db.execute(
            "UPDATE links SET role = 'spent', sides = 0 WHERE token = ? AND role = 'invite'",
            (invite.token,),
        )
        if not spent.rowcount:
            raise Stale("somebody has taken that seat")
        return add_link(store, invite.game_id, "friend", invite.sides)


def link(store: Store, token: str) -> Link | None:
    """Return the link that has this token."""
    found = _select_links(store, "token = ?", token)
    return found[0] if found else None


def links_to(store: Store, saved_id: int) -> dict[Role, Link]:
    """Return a game's links, by their roles."""
    return {each.role: each for each in _select_links(store, "kept_game = ?", saved_id)}


def _select_links(store: Store, where: str, value: object) -> list[Link]:
    return [
        Link(row["token"], row["kept_game"], row["role"], sides_from_bits(row["sides"]))
        for row in store.rows(f"SELECT * FROM links WHERE {where}", value)
    ]


def _select(store: Store, where: str, value: object) -> list[SavedGame]:
    found = []
    for row in store.rows(f"SELECT * FROM kept_games WHERE {where}", value):
        try:
            found.append(_from_row(row))
        except (KeyError, TypeError, ValueError, AttributeError):
            # It is left where it is, and keeps nobody from the others.
            log.warning("the unfinished game %s in %s is damaged", row["id"], store.path)
    return found


def _from_row(row: sqlite3.Row) -> SavedGame:
    seating = json.loads(row["seating"])
    proposal = seating.get("proposal")
    return SavedGame(
        record=game_from_json(json.loads(row["game"]), finished=row["finished_as"] is not None),
        specs=tuple(seating["specs"]),
        labels=tuple(seating.get("labels", SavedGame.labels)),
        folder=seating["folder"],
        settings=MatchSettings.from_json(seating["settings"]),
        with_friend=seating["with_friend"],
        times_people=seating.get("times_people", False),
        turn_seconds=seating.get("turn_seconds", 0.0),
        proposal=Proposal(*proposal) if proposal else None,
        rematch=seating.get("rematch"),
        id=row["id"],
        revision=row["revision"],
        updated_at=row["updated_at"],
        finished_as=row["finished_as"],
    )
