"""The schema, as the steps that lead to it."""

import sqlite3
from collections.abc import Callable, Sequence

from plyground.storage import format3

APPLICATION_ID = 0x506C7967  # "Plyg"

# MIGRATIONS[n] takes a store from version n to n + 1; the version is SQLite's user_version.
# A released step is never edited: add another.
MIGRATIONS: list[Sequence[str | Callable[[sqlite3.Connection], None]]] = [
    [
        """CREATE TABLE games (
            id INTEGER PRIMARY KEY,
            finished_at TEXT NOT NULL,
            board TEXT NOT NULL,
            first TEXT NOT NULL,
            second TEXT NOT NULL,
            seed INTEGER NOT NULL,
            moves TEXT NOT NULL,
            opening_plies INTEGER NOT NULL,
            winner INTEGER,
            reason TEXT NOT NULL,
            forfeit TEXT,
            fault TEXT,
            assisted INTEGER NOT NULL,
            slot INTEGER UNIQUE
        )""",
        """CREATE TABLE totals (
            player TEXT NOT NULL,
            board TEXT NOT NULL,
            wins INTEGER NOT NULL,
            losses INTEGER NOT NULL,
            draws INTEGER NOT NULL,
            assisted INTEGER NOT NULL,
            PRIMARY KEY (player, board)
        )""",
        """CREATE TRIGGER keep_totals AFTER INSERT ON games BEGIN
            INSERT INTO totals VALUES
                (new.first, new.board,
                 new.winner IS 0, new.winner IS 1, new.winner IS NULL, new.assisted),
                (new.second, new.board,
                 new.winner IS 1, new.winner IS 0, new.winner IS NULL, new.assisted)
            ON CONFLICT (player, board) DO UPDATE SET
                wins = wins + excluded.wins, losses = losses + excluded.losses,
                draws = draws + excluded.draws, assisted = assisted + excluded.assisted;
        END""",
        "CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    ],
    # Format 2: entrants with ids and versions, games known by pair and round, times and infos,
    # and games that are not over.
    [
        """CREATE TABLE entrants (
            id INTEGER PRIMARY KEY,
            label TEXT NOT NULL UNIQUE,
            seed_key TEXT NOT NULL,
            challenger INTEGER NOT NULL,
            withdrawn INTEGER NOT NULL,
            version INTEGER NOT NULL,
            facts TEXT NOT NULL
        )""",
        # In format 1 an entrant was its place in a list, and its seeds were made from that.
        """INSERT INTO entrants
            SELECT each.key + 1, json_extract(each.value, '$.label'), CAST(each.key AS TEXT),
                each.key < json_extract(settings.json, '$.flags.gauntlet'), 0, 1,
                json_remove(each.value, '$.label')
            FROM settings, json_each(settings.json, '$.entrants') AS each
            WHERE settings.name = 'tournament'""",
        *(
            f"ALTER TABLE games ADD COLUMN {column}"
            for column in (
                *("one INTEGER", "two INTEGER", "round INTEGER"),
                *("one_version INTEGER", "two_version INTEGER", "times TEXT", "infos TEXT"),
                *("first_moves INTEGER", "first_seconds REAL", "first_longest REAL"),
                *("second_moves INTEGER", "second_seconds REAL", "second_longest REAL"),
                *("set_up INTEGER", "people INTEGER", "helped INTEGER"),
            )
        ),
        # A pair's games had slots that ran on from each other, the lower id starting the first.
        """UPDATE games SET
            one = (SELECT min(id) FROM entrants WHERE label IN (first, second)),
            two = (SELECT max(id) FROM entrants WHERE label IN (first, second)),
            round = slot % (
                SELECT json_extract(json, '$.flags.games') FROM settings WHERE name = 'tournament'
            ),
            one_version = 1, two_version = 1
            WHERE slot IS NOT NULL""",
        """CREATE UNIQUE INDEX fixtures ON games (round, one, two, one_version, two_version)
            WHERE one IS NOT NULL""",
        """CREATE VIEW current_games AS SELECT games.* FROM games
            CROSS JOIN entrants AS a ON a.id = one AND a.version = one_version AND NOT a.withdrawn
            CROSS JOIN entrants AS b ON b.id = two AND b.version = two_version AND NOT b.withdrawn
            WHERE one IS NOT NULL""",
        """INSERT INTO settings
            SELECT 'last_run', json_array(
                strftime('%s', min(finished_at)) - 120, strftime('%s', max(finished_at)) + 1
            ) FROM games WHERE slot IS NOT NULL GROUP BY slot IS NULL""",
        "ALTER TABLE totals ADD COLUMN set_up INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE totals ADD COLUMN person INTEGER NOT NULL DEFAULT 0",
        "UPDATE totals SET person = 1 WHERE player = 'human'",
        "DROP TRIGGER keep_totals",
        """CREATE TRIGGER keep_totals AFTER INSERT ON games BEGIN
            INSERT INTO totals
                SELECT name, new.board, new.winner IS side,
                    new.winner IS 1 - side OR (new.winner IS NULL AND new.forfeit IS NOT NULL),
                    new.winner IS NULL AND new.forfeit IS NULL,
                    coalesce(new.helped >> side & 1, new.assisted),
                    coalesce(new.set_up, 0), coalesce(new.people >> side & 1, 0)
                FROM (SELECT new.first AS name, 0 AS side UNION ALL SELECT new.second, 1) WHERE true
            ON CONFLICT (player, board) DO UPDATE SET
                wins = wins + excluded.wins, losses = losses + excluded.losses,
                draws = draws + excluded.draws, assisted = assisted + excluded.assisted,
                set_up = set_up + excluded.set_up, person = person OR excluded.person;
        END""",
        # A finished game stays here too if it has links, so that they go on working.
        """CREATE TABLE kept_games (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            updated_at TEXT NOT NULL,
            revision INTEGER NOT NULL,
            finished_as INTEGER,
            game TEXT NOT NULL,
            seating TEXT NOT NULL
        )""",
        "CREATE INDEX unfinished ON kept_games (updated_at) WHERE finished_as IS NULL",
        """CREATE TABLE links (
            token TEXT PRIMARY KEY,
            kept_game INTEGER NOT NULL,
            role TEXT NOT NULL,
            sides INTEGER NOT NULL
        )""",
        "CREATE INDEX links_by_game ON links (kept_game)",
    ],
    # Format 3: what each entrant depends on, every setting written out, annulled games, lessons,
    # one name in the scores for each bot's file, and where each game's board came from.
    format3.STEPS,
]
