BEGIN TRANSACTION;
CREATE TABLE entrants (
            id INTEGER PRIMARY KEY,
            label TEXT NOT NULL UNIQUE,
            seed_key TEXT NOT NULL,
            challenger INTEGER NOT NULL,
            withdrawn INTEGER NOT NULL,
            version INTEGER NOT NULL,
            facts TEXT NOT NULL
        );
INSERT INTO "entrants" VALUES(1,'sensible','0',0,0,1,'{"player": "sensible", "files": {}}');
INSERT INTO "entrants" VALUES(2,'random','1',0,0,1,'{"player": "random", "files": {}}');
CREATE TABLE games (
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
        , one INTEGER, two INTEGER, round INTEGER, one_version INTEGER, two_version INTEGER, times TEXT, infos TEXT, first_moves INTEGER, first_seconds REAL, first_longest REAL, second_moves INTEGER, second_seconds REAL, second_longest REAL, set_up INTEGER, people INTEGER, helped INTEGER);
INSERT INTO "games" VALUES(1,'2026-12-31T09:46:47+00:00','hex:size=3','sensible','random',2527903947868056,'c1 c2 c3 a1 b3 b1 b2',0,0,'joined_the_edges',NULL,NULL,0,NULL,1,2,0,1,1,'519 290 331 182 241 175 232','[{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"win"}]',4,1.3223600035416893661e-03,5.18773005751427263021e-04,3,6.46080989099573343992e-04,2.8976299654459580779e-04,0,0,NULL);
INSERT INTO "games" VALUES(2,'2026-12-31T09:46:47+00:00','hex:size=3','random','sensible',3392541881101493,'a2 b2 b1 a3 c1 c2',0,1,'joined_the_edges',NULL,NULL,0,NULL,1,2,1,1,1,'170 257 153 320 2234 208','[null,{"rule":"random"},null,{"rule":"block"},null,{"rule":"win"}]',3,2.55632300104480236768e-03,2.23394900240236893296e-03,3,7.85251992056146264076e-04,3.19999999192077666521e-04,0,0,NULL);
CREATE TABLE kept_games (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            updated_at TEXT NOT NULL,
            revision INTEGER NOT NULL,
            finished_as INTEGER,
            game TEXT NOT NULL,
            seating TEXT NOT NULL
        );
CREATE TABLE links (
            token TEXT PRIMARY KEY,
            kept_game INTEGER NOT NULL,
            role TEXT NOT NULL,
            sides INTEGER NOT NULL
        );
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "hex:size=3", "games": 2, "seed": 3, "opening-plies": 0, "gauntlet": 0, "move-time": 10.0, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "memory": null}, "plugins": {}, "scheduled": 2, "rules": {"hexgame.py": "e9b8d18b0f746011"}}');
INSERT INTO "settings" VALUES('last_run','[1798710405.6262746, 1798710407.3310533]');
CREATE TABLE totals (
            player TEXT NOT NULL,
            board TEXT NOT NULL,
            wins INTEGER NOT NULL,
            losses INTEGER NOT NULL,
            draws INTEGER NOT NULL,
            assisted INTEGER NOT NULL, set_up INTEGER NOT NULL DEFAULT 0, person INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (player, board)
        );
INSERT INTO "totals" VALUES('sensible','hex:size=3',2,0,0,0,0,0);
INSERT INTO "totals" VALUES('random','hex:size=3',0,2,0,0,0,0);
CREATE UNIQUE INDEX fixtures ON games (round, one, two, one_version, two_version)
            WHERE one IS NOT NULL;
CREATE VIEW current_games AS SELECT games.* FROM games
            CROSS JOIN entrants AS a ON a.id = one AND a.version = one_version AND NOT a.withdrawn
            CROSS JOIN entrants AS b ON b.id = two AND b.version = two_version AND NOT b.withdrawn
            WHERE one IS NOT NULL;
CREATE TRIGGER keep_totals AFTER INSERT ON games BEGIN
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
        END;
CREATE INDEX unfinished ON kept_games (updated_at) WHERE finished_as IS NULL;
CREATE INDEX links_by_game ON links (kept_game);
DELETE FROM "sqlite_sequence";
COMMIT;
PRAGMA application_id = 1349286247;
PRAGMA user_version = 2;
