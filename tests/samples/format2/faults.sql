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
INSERT INTO "entrants" VALUES(1,'needy','0',0,0,1,'{"player": "needy.py", "files": {"needy.py": "92ceea480e748690"}}');
INSERT INTO "entrants" VALUES(2,'sensible','1',0,0,1,'{"player": "sensible", "files": {}}');
INSERT INTO "entrants" VALUES(3,'random@127.0.0.1:59197','2',0,0,1,'{"player": "random@127.0.0.1:59197", "files": {}}');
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
INSERT INTO "games" VALUES(1,'2026-12-31T00:33:11+00:00','tictactoe:misere=false','needy','random@127.0.0.1:59197',8039289169203926,'',0,1,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | 2 | 3\n ---+---+---\n  4 | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "2", "3", "4", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play needy.py random --board tictactoe:misere=false --game-seed 8039289169203926 --isolate --move-time 1.0 --no-save"}',0,NULL,1,3,0,1,1,'',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL);
INSERT INTO "games" VALUES(2,'2026-12-31T00:33:11+00:00','tictactoe:misere=false','random@127.0.0.1:59197','needy',5623649406494291,'',0,1,'forfeit','disconnect','{"message": "could not play: no service answers at 127.0.0.1:59197; start one there with: plyground serve --port 59197", "position": "  1 | 2 | 3\n ---+---+---\n  4 | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "2", "3", "4", "5", "6", "7", "8", "9"], "traceback": "", "output": "", "reproduce": "plyground play random@127.0.0.1:59197 random --board tictactoe:misere=false --game-seed 5623649406494291 --isolate --move-time 1.0 --no-save"}',0,NULL,1,3,1,1,1,'',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL);
INSERT INTO "games" VALUES(3,'2026-12-31T00:33:11+00:00','tictactoe:misere=false','sensible','random@127.0.0.1:59197',6027619441755928,'',0,0,'forfeit','disconnect','{"message": "could not play: no service answers at 127.0.0.1:59197; start one there with: plyground serve --port 59197", "position": "  1 | 2 | 3\n ---+---+---\n  4 | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "2", "3", "4", "5", "6", "7", "8", "9"], "traceback": "", "output": "", "reproduce": "plyground play random random@127.0.0.1:59197 --board tictactoe:misere=false --game-seed 6027619441755928 --isolate --move-time 1.0 --no-save"}',0,NULL,2,3,0,1,1,'',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL);
INSERT INTO "games" VALUES(4,'2026-12-31T00:33:11+00:00','tictactoe:misere=false','random@127.0.0.1:59197','sensible',6423248742702379,'',0,1,'forfeit','disconnect','{"message": "could not play: no service answers at 127.0.0.1:59197; start one there with: plyground serve --port 59197", "position": "  1 | 2 | 3\n ---+---+---\n  4 | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "2", "3", "4", "5", "6", "7", "8", "9"], "traceback": "", "output": "", "reproduce": "plyground play random@127.0.0.1:59197 random --board tictactoe:misere=false --game-seed 6423248742702379 --isolate --move-time 1.0 --no-save"}',0,NULL,2,3,1,1,1,'',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL);
INSERT INTO "games" VALUES(5,'2026-12-31T00:33:12+00:00','tictactoe:misere=false','needy','sensible',793194334382198,'',0,1,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | 2 | 3\n ---+---+---\n  4 | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "2", "3", "4", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play needy.py random --board tictactoe:misere=false --game-seed 793194334382198 --isolate --move-time 1.0 --no-save"}',0,NULL,1,2,0,1,1,'',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL);
INSERT INTO "games" VALUES(6,'2026-12-31T00:33:12+00:00','tictactoe:misere=false','sensible','needy',4683607066533882,'',0,0,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | 2 | 3\n ---+---+---\n  4 | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "2", "3", "4", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play random needy.py --board tictactoe:misere=false --game-seed 4683607066533882 --isolate --move-time 1.0 --no-save"}',0,NULL,1,2,1,1,1,'',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL);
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
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "tictactoe:misere=false", "games": 2, "seed": 1, "opening-plies": 0, "gauntlet": 0, "move-time": 1.0, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "memory": null}, "plugins": {}, "scheduled": 6, "rules": {}}');
INSERT INTO "settings" VALUES('last_run','[1798677188.465889, 1798677193.0338295]');
CREATE TABLE totals (
            player TEXT NOT NULL,
            board TEXT NOT NULL,
            wins INTEGER NOT NULL,
            losses INTEGER NOT NULL,
            draws INTEGER NOT NULL,
            assisted INTEGER NOT NULL, set_up INTEGER NOT NULL DEFAULT 0, person INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (player, board)
        );
INSERT INTO "totals" VALUES('needy','tictactoe:misere=false',1,3,0,0,0,0);
INSERT INTO "totals" VALUES('random@127.0.0.1:59197','tictactoe:misere=false',1,3,0,0,0,0);
INSERT INTO "totals" VALUES('sensible','tictactoe:misere=false',4,0,0,0,0,0);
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
