BEGIN TRANSACTION;
CREATE TABLE bot_names (bot TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE dependencies (
        entrant INTEGER NOT NULL,
        name TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        PRIMARY KEY (entrant, name)
    );
INSERT INTO "dependencies" VALUES(1,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(1,'player:tactician','revision 1');
INSERT INTO "dependencies" VALUES(2,'board:tictactoe','revision 1');
CREATE TABLE entrants (
            id INTEGER PRIMARY KEY,
            label TEXT NOT NULL UNIQUE,
            seed_key TEXT NOT NULL,
            challenger INTEGER NOT NULL,
            withdrawn INTEGER NOT NULL,
            version INTEGER NOT NULL,
            facts TEXT NOT NULL
        );
INSERT INTO "entrants" VALUES(1,'tactician','0',1,0,1,'{"player": "tactician", "own_name": "", "files": {}, "id": "", "folder": "", "release": ""}');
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
INSERT INTO "games" VALUES(1,'2027-01-04T14:49:14+00:00','tictactoe:misere=false','tactician','class/bo/bot.py',2527903947868056,'4 2 1 3 7',2,0,'made_a_line',NULL,NULL,0,NULL,1,2,0,1,1,'- - 793 20980 5634','[null,null,{"rule":"attack"},null,{"rule":"win"}]',2,6.42662600148469209671e-03,5.63385900022694841027e-03,1,2.09802760000457055866e-02,2.09802760000457055866e-02,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(2,'2027-01-04T14:49:14+00:00','tictactoe:misere=false','class/bo/bot.py','tactician',3392541881101493,'4 2 1 7 3 8 5 9',2,1,'made_a_line',NULL,NULL,0,NULL,1,2,1,1,1,'- - 975 3768 286 322 1901 483','[null,null,null,{"rule":"block"},null,{"rule":"fork"},null,{"rule":"win"}]',3,3.16274199940380640327e-03,1.90134600052260793745e-03,3,4.57197499963513109833e-03,0.00376778700046998,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(3,'2027-01-04T14:49:14+00:00','tictactoe:misere=false','tactician','class/bo/bot.py',5729436529502821,'5 2 6 1 4',2,0,'made_a_line',NULL,NULL,0,NULL,1,2,2,1,1,'- - 3987 666 386','[null,null,{"rule":"attack"},null,{"rule":"win"}]',2,4.372642000816995278e-03,3.98709900036919862031e-03,1,0.000666490001094644,0.000666490001094644,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(4,'2027-01-04T14:49:14+00:00','tictactoe:misere=false','class/bo/bot.py','tactician',1645252059199642,'5 2 1 9 3 7 4 8',2,1,'made_a_line',NULL,NULL,0,NULL,1,2,3,1,1,'- - 5068 417 226 2983 359 226','[null,null,null,{"rule":"block"},null,{"rule":"block"},null,{"rule":"win"}]',3,5.65303500115987844765e-03,5.06772600056137889623e-03,3,3.62547200165863614529e-03,2.98297600056685041636e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(5,'2027-01-04T14:49:14+00:00','tictactoe:misere=false','tactician','class/bo/bot.py',835159831606582,'5 2 6 1 4',2,0,'made_a_line',NULL,NULL,0,NULL,1,2,4,1,1,'- - 2872 381 484','[null,null,{"rule":"attack"},null,{"rule":"win"}]',2,3.35602599989215377718e-03,2.8723590003210119903e-03,1,3.81235000531887635588e-04,3.81235000531887635588e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(6,'2027-01-04T14:49:14+00:00','tictactoe:misere=false','class/bo/bot.py','tactician',4603757825371611,'5 2 1 9 3 7 4 8',2,1,'made_a_line',NULL,NULL,0,NULL,1,2,5,1,1,'- - 382 248 2354 1891 210 230','[null,null,null,{"rule":"block"},null,{"rule":"block"},null,{"rule":"win"}]',3,2.94580599984328728169e-03,2.35444699865183793008e-03,3,2.36877399947843514382e-03,1.89080699965415988117e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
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
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "tictactoe:misere=false", "games": 6, "seed": 3, "opening-plies": 2, "openings": null, "ponder": false, "move-time": 10.0, "clock": null, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "adjudicate": null, "memory": null, "isolate": true, "sandbox": null, "forfeit-unreachable": false, "allow-search": true}, "schedule": {"format": "sequential", "shares_starts": false, "options": {"elo0": 0.0, "elo1": 200.0, "alpha": 0.05, "beta": 0.05}, "rounds": []}, "scheduled": 6, "plugins": {}, "board_origin": {"kind": "bundled", "name": "", "folder": ""}}');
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
INSERT INTO "totals" VALUES('tactician','tictactoe:misere=false',6,0,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('class/bo/bot.py','tictactoe:misere=false',0,6,0,0,0,0,0,'bundled','');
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
