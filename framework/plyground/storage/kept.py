"""TEMPORARY: its users are moving to `saved_games`."""

import json
import logging
import secrets
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from plyground.core.record import GameRecord
from plyground.errors import PlygroundError, SpecError
from plyground.storage.rows import from_row, to_row
from plyground.storage.scores import add_to_scores
from plyground.storage.store import Store, now

log = logging.getLogger("plyground")

Role: TypeAlias = Literal["host", "friend", "invite", "spent", "watch"]


class Stale(PlygroundError):
    """The game has been changed or deleted since it was read."""


@dataclass(frozen=True, kw_only=True)
class Seating:
    """Who plays a kept game, and under what settings."""

    specs: tuple[str, ...]
    """Each side's player."""
    folder: str = ""
    """Where the specs' paths start from."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """As `matches.keeping` writes them. One that is left out is at its default."""
    with_friend: bool = False
    """One side belongs to whoever holds its link."""


@dataclass(frozen=True, kw_only=True)
class Kept:
    """A game as it was last stored. `revision` counts its writes, and is 0 before the first."""

    game: GameRecord
    seating: Seating
    id: int = 0
    revision: int = 0
    updated_at: str = ""
    finished_as: int | None = None
    """Its id among the finished games."""


class Link(NamedTuple):
    """A secret that opens one game. `sides` has a bit for each side that it plays, or offers."""

    token: str
    kept_game: int
    role: Role
    sides: int


def write(store: Store, kept: Kept) -> Kept:
    """Store a game, unless it is `Stale`. One with a result joins the finished games too."""
    kept = replace(kept, revision=kept.revision + 1, updated_at=now())
    game = json.dumps(to_row(kept.game)._asdict())
    values = kept.updated_at, kept.revision, game, _seating_text(kept.seating)
    with store.transaction() as db:
        if not kept.id:
            new = "INSERT INTO kept_games (updated_at, revision, game, seating) VALUES (?, ?, ?, ?)"
            kept = replace(kept, id=db.execute(new, values).lastrowid or 0)
        elif not db.execute(
            "UPDATE kept_games SET updated_at = ?1, revision = ?2, game = ?3, seating = ?4"
            " WHERE id = ?5 AND revision = ?2 - 1 AND finished_as IS NULL",
            (*values, kept.id),
        ).rowcount:
            raise Stale("the game has moved on somewhere else")
        if kept.game.finished:
            add_to_scores(store, [kept.game], kept.seating.folder)
            [(number,)] = db.execute("SELECT max(id) FROM games")
            db.execute("UPDATE kept_games SET finished_as = ? WHERE id = ?", (number, kept.id))
            if not links_to(store, kept.id):
                delete(store, kept.id)
            kept = replace(kept, finished_as=number)
    return kept


def read(store: Store, kept_id: int) -> Kept | None:
    """The game with that id, finished or not."""
    return next(iter(_select(store, "id = ?", kept_id)), None)


def unfinished(store: Store, most: int = -1) -> list[Kept]:
    """The games that are not over, the last played first."""
    return _select(store, "finished_as IS NULL ORDER BY updated_at DESC, id DESC LIMIT ?", most)


def count_unfinished(store: Store) -> int:
    """How many games are not over."""
    [(number,)] = store.rows("SELECT count(*) FROM kept_games WHERE finished_as IS NULL")
    return int(number)


def to_resume(store: Store, kept_id: int | None) -> Kept:
    """An unfinished game that one terminal may continue; with no id, the last played."""
    games = [kept for kept in unfinished(store) if not kept.seating.with_friend]
    if not games:
        raise SpecError("there is no game to continue; `plyground play` starts one")
    for kept in games:
        if kept_id in (None, kept.id):
            return kept
    ids = ", ".join(str(kept.id) for kept in games[:20])
    raise SpecError(f"there is no game {kept_id} to continue at a terminal; choose from {ids}")


def delete(store: Store, kept_id: int) -> None:
    """Forget a game and its links. Its result, if it has one, stays among the finished games."""
    with store.transaction() as db:
        db.execute("DELETE FROM kept_games WHERE id = ?", (kept_id,))
        db.execute("DELETE FROM links WHERE kept_game = ?", (kept_id,))


def add_link(store: Store, kept_id: int, role: Role, sides: int = 0) -> Link:
    """A new link, which nobody could guess."""
    link = Link(secrets.token_urlsafe(18), kept_id, role, sides)
    with store.transaction() as db:
        db.execute("INSERT INTO links VALUES (?, ?, ?, ?)", link)
    return link


def take_seat(store: Store, invite: Link) -> Link:
    """Spend an invitation, and give its seat a link of its own."""
    with store.transaction() as db:
        spend = "UPDATE links SET role = 'spent', sides = 0 WHERE token = ? AND role = 'invite'"
        if not db.execute(spend, (invite.token,)).rowcount:
            raise Stale("somebody has taken that seat")
        return add_link(store, invite.kept_game, "friend", invite.sides)


def link(store: Store, token: str) -> Link | None:
    """What a token opens."""
    return next(
        map(Link._make, list(store.rows("SELECT * FROM links WHERE token = ?", token))), None
    )


def links_to(store: Store, kept_id: int) -> dict[Role, Link]:
    """A game's links, by their roles."""
    rows = store.rows("SELECT * FROM links WHERE kept_game = ?", kept_id)
    return {each.role: each for each in map(Link._make, rows)}


def _select(store: Store, where: str, *values: object) -> list[Kept]:
    """A damaged game is left where it is, and keeps nobody from the others."""
    found = []
    for row in store.rows(f"SELECT * FROM kept_games WHERE {where}", *values):
        try:
            found.append(_from_row(row))
        except (KeyError, TypeError, ValueError, AttributeError):
            log.warning("the unfinished game %s in %s is damaged", row["id"], store.path)
    return found


def _seating_text(seating: Seating) -> str:
    written = {
        "specs": list(seating.specs),
        "folder": seating.folder,
        "settings": dict(seating.settings),
        "with_friend": seating.with_friend,
    }
    return json.dumps(written)


def _from_row(row: sqlite3.Row) -> Kept:
    seating = json.loads(row["seating"])
    return Kept(
        game=replace(from_row(json.loads(row["game"])), finished=row["finished_as"] is not None),
        seating=Seating(
            specs=tuple(seating["specs"]),
            folder=seating["folder"],
            settings=seating["settings"],
            with_friend=seating["with_friend"],
        ),
        id=row["id"],
        revision=row["revision"],
        updated_at=row["updated_at"],
        finished_as=row["finished_as"],
    )
