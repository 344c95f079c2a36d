BEGIN TRANSACTION;
CREATE TABLE bot_names (bot TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE dependencies (
        entrant INTEGER NOT NULL,
        name TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        PRIMARY KEY (entrant, name)
    );
INSERT INTO "dependencies" VALUES(1,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(1,'player:sensible','revision 1');
INSERT INTO "dependencies" VALUES(2,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(2,'player:tactician','revision 1');
INSERT INTO "dependencies" VALUES(3,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(4,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(5,'board:tictactoe','revision 1');
CREATE TABLE entrants (
            id INTEGER PRIMARY KEY,
            label TEXT NOT NULL UNIQUE,
            seed_key TEXT NOT NULL,
            challenger INTEGER NOT NULL,
            withdrawn INTEGER NOT NULL,
            version INTEGER NOT NULL,
            facts TEXT NOT NULL
        );
INSERT INTO "entrants" VALUES(1,'sensible','0',0,0,1,'{"player": "sensible", "own_name": "", "files": {}, "id": "", "folder": "", "release": ""}');
INSERT INTO "entrants" VALUES(2,'tactician','1',0,0,1,'{"player": "tactician", "own_name": "", "files": {}, "id": "", "folder": "", "release": ""}');
INSERT INTO "entrants" VALUES(3,'ada','"ada"',0,0,1,'{"player": "class/ada.py", "own_name": "", "files": {"ada.py": "e1af934ce7d9f1dd"}, "id": "", "folder": "", "release": ""}');
INSERT INTO "entrants" VALUES(4,'bo','"bo"',0,0,1,'{"player": "class/bo/bot.py", "own_name": "", "files": {"bot.py": "a88853f6c4d4d7c9"}, "id": "", "folder": "", "release": ""}');
INSERT INTO "entrants" VALUES(5,'cy','"cy"',0,0,1,'{"player": "class/cy.py", "own_name": "", "files": {"cy.py": "9989fdf7fef93a2b"}, "id": "", "folder": "", "release": ""}');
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
        , one INTEGER, two INTEGER, round INTEGER, one_version INTEGER, two_version INTEGER, times TEXT, infos TEXT, first_moves INTEGER, first_seconds REAL, first_longest REAL, second_moves INTEGER, second_seconds REAL, second_longest REAL, set_up INTEGER, people INTEGER, helped INTEGER, annulled INTEGER NOT NULL DEFAULT 0, last_info TEXT, last_side INTEGER, spent TEXT, time_control TEXT, origin TEXT NOT NULL DEFAULT 'bundled', plugin TEXT NOT NULL DEFAULT '', plugin_folder TEXT NOT NULL DEFAULT '');
INSERT INTO "games" VALUES(1,'2027-01-04T14:48:56+00:00','tictactoe:misere=false','tactician','sensible',4095256462062009,'4 2 5 6 1 9 7',2,0,'made_a_line',NULL,NULL,0,NULL,2,1,0,1,1,'- - 6838 1272 4649 1079 2051','[null,null,{"rule":"attack"},{"rule":"block"},{"rule":"fork"},{"rule":"block"},{"rule":"win"}]',3,1.35390469986305106431e-02,0.00683847799882642,2,2.35126000006857793778e-03,1.2722160008706850931e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(2,'2027-01-04T14:48:56+00:00','tictactoe:misere=false','sensible','tactician',2804944486263726,'4 2 5 6 9 1 3 7 8',2,NULL,'full_board',NULL,NULL,0,NULL,2,1,1,1,1,'- - 6228 969 322 448 247 3580 2459','[null,null,{"rule":"extend"},{"rule":"block"},{"rule":"extend"},{"rule":"block"},{"rule":"block"},{"rule":"block"},{"rule":"random"}]',4,9.25599199945281725376e-03,6.22788200053037144243e-03,3,4.99694400241423863917e-03,3.58007600152632221579e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(3,'2027-01-04T14:48:57+00:00','tictactoe:misere=false','bo','ada',1705694703060834,'4 2 1 9 3 8 5 6 7',2,0,'made_a_line',NULL,NULL,0,NULL,4,3,0,1,1,'- - 800 9096 1165 534 588 605 569',NULL,4,3.12193499848945066332e-03,1.16547600009653251618e-03,3,1.02357219966506818309e-02,9.0958329983550356701e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(4,'2027-01-04T14:48:57+00:00','tictactoe:misere=false','ada','bo',7269193824879830,'4 2 9 1 8 3',2,1,'made_a_line',NULL,NULL,0,NULL,4,3,1,1,1,'- - 1401 1165 2450 4928',NULL,2,3.85135500073374714702e-03,2.44996600122249219566e-03,2,6.09308899947791360318e-03,4.927612999381381087e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(5,'2027-01-04T14:48:57+00:00','tictactoe:misere=false','sensible','cy',3932213973586141,'5 2 1 9 3',2,0,'forfeit','illegal_move','{"message": "returned ''5'', which is not a legal move (square 5 is taken; choose another)", "position": "  X | O | X\n ---+---+---\n  4 | X | 6\n ---+---+---\n  7 | 8 | O", "legal_moves": ["4", "6", "7", "8"], "traceback": "", "output": "", "reproduce": "plyground play random class/cy.py --board tictactoe:misere=false --game-seed 3932213973586141 --from 5,2 --follow 1,9,3 --memory 1024 --isolate --no-save"}',0,NULL,1,5,2,1,1,'- - 1020 1430 711','[null,null,{"rule":"extend"},null,{"rule":"extend"}]',2,1.73111800177139230072e-03,1.01963300039642490446e-03,1,1.42965200029721017926e-03,1.42965200029721017926e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
CREATE TABLE kept_games (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            updated_at TEXT NOT NULL,
            revision INTEGER NOT NULL,
            finished_as INTEGER,
            game TEXT NOT NULL,
            seating TEXT NOT NULL
        );
CREATE TABLE lessons (game INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE links (
            token TEXT PRIMARY KEY,
            kept_game INTEGER NOT NULL,
            role TEXT NOT NULL,
            sides INTEGER NOT NULL
        );
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "tictactoe:misere=false", "games": 2, "seed": 3, "opening-plies": 2, "openings": null, "ponder": false, "move-time": 10.0, "clock": null, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "adjudicate": null, "memory": null, "isolate": true, "sandbox": false, "forfeit-unreachable": false, "allow-search": true}, "schedule": {"format": "swiss", "shares_starts": false, "options": {"rounds": 3}, "rounds": [[[2, 1], [4, 3], [5]], [[1, 5], [2, 4], [3]]]}, "scheduled": 12, "plugins": {}, "board_origin": {"kind": "bundled", "name": "", "folder": ""}}');
CREATE TABLE totals (
        player TEXT NOT NULL,
        board TEXT NOT NULL,
        wins INTEGER NOT NULL,
        losses INTEGER NOT NULL,
        draws INTEGER NOT NULL,
        assisted INTEGER NOT NULL,
        set_up INTEGER NOT NULL,
        person INTEGER NOT NULL,
        is_plugin INTEGER NOT NULL,
        origin TEXT NOT NULL,
        plugin TEXT NOT NULL,
        PRIMARY KEY (player, board, is_plugin)
    );
INSERT INTO "totals" VALUES('tactician','tictactoe:misere=false',1,0,1,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('sensible','tictactoe:misere=false',1,1,1,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('bo','tictactoe:misere=false',2,0,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('ada','tictactoe:misere=false',0,2,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('cy','tictactoe:misere=false',0,1,0,0,0,0,0,'bundled','');
CREATE INDEX unfinished ON kept_games (updated_at) WHERE finished_as IS NULL;
CREATE INDEX links_by_game ON links (kept_game);
CREATE UNIQUE INDEX fixtures ON games (round, one, two, one_version, two_version)
        WHERE one IS NOT NULL AND NOT annulled;
CREATE VIEW current_games AS SELECT games.* FROM games
        CROSS JOIN entrants AS a ON a.id = one AND a.version = one_version AND NOT a.withdrawn
        CROSS JOIN entrants AS b ON b.id = two AND b.version = two_version AND NOT b.withdrawn
        WHERE one IS NOT NULL AND NOT annulled;
CREATE TRIGGER keep_totals AFTER INSERT ON games BEGIN
        INSERT INTO totals
            SELECT name, new.board, new.winner IS side,
                new.winner IS 1 - side OR (new.winner IS NULL AND new.forfeit IS NOT NULL),
                new.winner IS NULL AND new.forfeit IS NULL,
                coalesce(new.helped >> side & 1, new.assisted),
                coalesce(new.set_up, 0), coalesce(new.people >> side & 1, 0),
                new.origin NOT IN ('bundled', 'unknown'), new.origin, new.plugin
            FROM (SELECT new.first AS name, 0 AS side UNION ALL SELECT new.second, 1) WHERE true
        ON CONFLICT (player, board, is_plugin) DO UPDATE SET
            wins = wins + excluded.wins, losses = losses + excluded.losses,
            draws = draws + excluded.draws, assisted = assisted + excluded.assisted,
            set_up = set_up + excluded.set_up, person = person OR excluded.person,
            origin = excluded.origin, plugin = excluded.plugin;
    END;
CREATE INDEX listed ON games (id, finished_at, board, first, second, winner, forfeit);
DELETE FROM "sqlite_sequence";
COMMIT;
PRAGMA application_id = 1349286247;
PRAGMA user_version = 3;
