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
INSERT INTO "entrants" VALUES(1,'ada','"student"',1,0,1,'{"player": "class/ada.py", "files": {"ada.py": "e1af934ce7d9f1dd"}}');
INSERT INTO "entrants" VALUES(2,'bo','"student"',1,0,1,'{"player": "class/bo/bot.py", "files": {"bot.py": "a88853f6c4d4d7c9"}}');
INSERT INTO "entrants" VALUES(3,'cy','"student"',1,0,1,'{"player": "class/cy.py", "files": {"cy.py": "9989fdf7fef93a2b"}}');
INSERT INTO "entrants" VALUES(4,'baseline tactician','"tactician"',0,0,1,'{"player": "tactician", "files": {}}');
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
INSERT INTO "games" VALUES(1,'2026-12-31T00:33:01+00:00','tictactoe:misere=false','bo','baseline tactician',8848049161830415,'5 7 1 9 2 8',1,1,'made_a_line',NULL,NULL,0,NULL,2,4,0,1,1,'- 333 470 224 167 186','[null,{"rule":"open"},null,{"rule":"block"},null,{"rule":"win"}]',2,6.37133999816796858794e-04,4.70321999955558567307e-04,3,7.43483000178457587026e-04,3.3332500015603727661e-04,0,0,NULL);
INSERT INTO "games" VALUES(2,'2026-12-31T00:33:01+00:00','tictactoe:misere=false','baseline tactician','bo',1898209025164724,'5 1 8 2 3 4 7',1,0,'made_a_line',NULL,NULL,0,NULL,2,4,1,1,1,'- 161 3542 197 13375 362 220','[null,null,{"rule":"attack"},null,{"rule":"block"},null,{"rule":"win"}]',3,1.71373259997835702961e-02,1.33749599999646306969e-02,3,0.000720481000143991,3.62350000159494811668e-04,0,0,NULL);
INSERT INTO "games" VALUES(3,'2026-12-31T00:33:02+00:00','tictactoe:misere=false','ada','baseline tactician',8848049161830415,'5 7 4 6 8 2 1 9 3',1,NULL,'full_board',NULL,NULL,0,NULL,1,4,0,1,1,'- 369 8969 15383 1231 223 254 203 1321','[null,{"rule":"open"},null,{"rule":"block"},null,{"rule":"block"},null,{"rule":"block"},null]',4,1.17740380001123412512e-02,8.96861700016415852587e-03,4,1.61796190002405637642e-02,1.53832459998284321045e-02,0,0,NULL);
INSERT INTO "games" VALUES(4,'2026-12-31T00:33:02+00:00','tictactoe:misere=false','baseline tactician','ada',1898209025164724,'5 9 8 1 2',1,0,'made_a_line',NULL,NULL,0,NULL,1,4,1,1,1,'- 252 364 245 173','[null,null,{"rule":"attack"},null,{"rule":"win"}]',2,5.3671599994231655728e-04,3.63791999916429631412e-04,2,4.9727300006452423986e-04,2.51901999945403076708e-04,0,0,NULL);
INSERT INTO "games" VALUES(5,'2026-12-31T00:33:03+00:00','tictactoe:misere=false','cy','baseline tactician',8848049161830415,'5 7 9 1',1,1,'forfeit','illegal_move','{"message": "returned ''5'', which is not a legal move (square 5 is taken; choose another)", "position": "  O | 2 | 3\n ---+---+---\n  4 | X | 6\n ---+---+---\n  O | 8 | X", "legal_moves": ["2", "3", "4", "6", "8"], "traceback": "", "output": "", "reproduce": "plyground play cy.py random --board tictactoe:misere=false --game-seed 8848049161830415 --from 5 --follow 7,9,1 --isolate --sandbox --no-save"}',0,NULL,3,4,0,1,1,'- 264 4897 11838','[null,{"rule":"open"},null,{"rule":"block"}]',1,0.00489663199982715,0.00489663199982715,2,1.21014209996701538329e-02,1.18378369998026755638e-02,0,0,NULL);
INSERT INTO "games" VALUES(6,'2026-12-31T00:33:03+00:00','tictactoe:misere=false','baseline tactician','cy',1898209025164724,'5 9 8 7 2',1,0,'made_a_line',NULL,NULL,0,NULL,3,4,1,1,1,'- 287 1912 1724 218','[null,null,{"rule":"attack"},null,{"rule":"win"}]',2,2.13073600002644525375e-03,1.91227599998455843888e-03,2,2.01083999991169548593e-03,1.72352200002023892011e-03,0,0,NULL);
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
INSERT INTO "settings" VALUES('settings_fingerprint','"12004b9871ad"');
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "tictactoe:misere=false", "games": 2, "seed": 0, "opening-plies": 1, "gauntlet": 3, "move-time": 10.0, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "memory": null, "sandbox": true}, "plugins": {}, "scheduled": 6, "rules": {}}');
INSERT INTO "settings" VALUES('lessons','{"1": [4, ["8"], true], "4": [3, ["2"], true], "6": [3, ["2"], true], "2": [5, ["7"], true]}');
INSERT INTO "settings" VALUES('last_run','[1798677176.050258, 1798677184.0511107]');
CREATE TABLE totals (
            player TEXT NOT NULL,
            board TEXT NOT NULL,
            wins INTEGER NOT NULL,
            losses INTEGER NOT NULL,
            draws INTEGER NOT NULL,
            assisted INTEGER NOT NULL, set_up INTEGER NOT NULL DEFAULT 0, person INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (player, board)
        );
INSERT INTO "totals" VALUES('bo','tictactoe:misere=false',0,2,0,0,0,0);
INSERT INTO "totals" VALUES('baseline tactician','tictactoe:misere=false',5,0,1,0,0,0);
INSERT INTO "totals" VALUES('ada','tictactoe:misere=false',0,1,1,0,0,0);
INSERT INTO "totals" VALUES('cy','tictactoe:misere=false',0,2,0,0,0,0);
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
