BEGIN TRANSACTION;
CREATE TABLE bot_names (bot TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE dependencies (
        entrant INTEGER NOT NULL,
        name TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        PRIMARY KEY (entrant, name)
    );
INSERT INTO "dependencies" VALUES(1,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(2,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(1,'variable:DAWDLE','absent');
CREATE TABLE entrants (
            id INTEGER PRIMARY KEY,
            label TEXT NOT NULL UNIQUE,
            seed_key TEXT NOT NULL,
            challenger INTEGER NOT NULL,
            withdrawn INTEGER NOT NULL,
            version INTEGER NOT NULL,
            facts TEXT NOT NULL
        );
INSERT INTO "entrants" VALUES(1,'class/ada.py','0',1,0,1,'{"player": "class/ada.py", "own_name": "", "files": {"ada.py": "e1af934ce7d9f1dd"}, "id": "", "folder": "/home/ada/class", "release": ""}');
INSERT INTO "entrants" VALUES(2,'class/bo/bot.py','1',0,0,1,'{"player": "class/bo/bot.py", "own_name": "", "files": {"bot.py": "a88853f6c4d4d7c9"}, "id": "", "folder": "/home/ada/class/bo", "release": ""}');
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
INSERT INTO "games" VALUES(1,'2027-01-04T14:49:02+00:00','tictactoe:misere=false','class/bo/bot.py','class/ada.py',2527903947868056,'5 6 1 2 3 4 7',1,0,'made_a_line',NULL,NULL,0,NULL,1,2,0,1,1,'- 721 227 407 1996 473 308',NULL,3,2.53127899850369431078e-03,1.99602400061849039047e-03,3,1.60118199892167467623e-03,7.2101199839380569756e-04,1,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(2,'2027-01-04T14:49:02+00:00','tictactoe:misere=false','class/ada.py','class/bo/bot.py',3392541881101493,'5 1 3 2 6 4 8 7',1,1,'made_a_line',NULL,NULL,0,NULL,1,2,1,1,1,'- 475 5268 5696 2923 198 3323 373',NULL,3,1.15136280001024715602e-02,0.00526828299916815,4,6.74177700057043693959e-03,5.69565400110150221735e-03,1,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(3,'2027-01-04T14:49:03+00:00','tictactoe:misere=false','class/bo/bot.py','class/ada.py',5729436529502821,'5 6 1 2 3 4 7',1,0,'made_a_line',NULL,NULL,0,NULL,1,2,2,1,1,'- 5441 4270 528 2494 4680 1988',NULL,3,0.00875151500076754,4.26980900010676123201e-03,3,1.0648574998413096182e-02,5.44053499834262765944e-03,1,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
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
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "tictactoe:misere=false", "games": 3, "seed": 3, "opening-plies": 0, "openings": null, "ponder": true, "move-time": 10.0, "clock": null, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "adjudicate": null, "memory": null, "isolate": null, "sandbox": null, "forfeit-unreachable": false, "allow-search": true}, "schedule": {"format": "match", "shares_starts": true, "options": {"opening": ["5"], "first": 1, "no_swap": false}, "rounds": []}, "scheduled": 3, "plugins": {}, "board_origin": {"kind": "bundled", "name": "", "folder": ""}}');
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
INSERT INTO "totals" VALUES('class/bo/bot.py','tictactoe:misere=false',3,0,0,0,3,0,0,'bundled','');
INSERT INTO "totals" VALUES('class/ada.py','tictactoe:misere=false',0,3,0,0,3,0,0,'bundled','');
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
