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
INSERT INTO "dependencies" VALUES(3,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(4,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(4,'player:tactician','revision 1');
CREATE TABLE entrants (
            id INTEGER PRIMARY KEY,
            label TEXT NOT NULL UNIQUE,
            seed_key TEXT NOT NULL,
            challenger INTEGER NOT NULL,
            withdrawn INTEGER NOT NULL,
            version INTEGER NOT NULL,
            facts TEXT NOT NULL
        );
INSERT INTO "entrants" VALUES(1,'doejane','"student"',1,0,1,'{"player": "download/doejane_12345_67890_my_bot-1.py", "own_name": "", "files": {"my_bot.py": "a88853f6c4d4d7c9"}, "id": "12345", "folder": "", "release": ""}');
INSERT INTO "entrants" VALUES(2,'poeann','"student"',1,0,1,'{"player": "download/poeann_12347_67893_agent.py", "own_name": "", "files": {"agent.py": "c233f0169bb1cc21"}, "id": "12347", "folder": "", "release": ""}');
INSERT INTO "entrants" VALUES(3,'roerick','"student"',1,0,1,'{"player": "download/roerick_LATE_12346_67891_bot.py", "own_name": "", "files": {"bot.py": "9cfda976dff9cd0c", "notes.txt": "4376201161e7fd7d"}, "id": "12346", "folder": "", "release": ""}');
INSERT INTO "entrants" VALUES(4,'baseline tactician','"tactician"',0,0,1,'{"player": "tactician", "own_name": "", "files": {}, "id": "", "folder": "", "release": ""}');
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
INSERT INTO "games" VALUES(1,'2027-01-04T14:49:32+00:00','tictactoe:misere=false','doejane','baseline tactician',4721403420776568,'8 5 1 4 2 6',1,1,'made_a_line',NULL,NULL,0,NULL,1,4,0,1,1,'- 296 256 340 157 518','[null,{"rule":"open"},null,{"rule":"stop forks"},null,{"rule":"win"}]',2,0.000412504001360503,2.55770000876509584486e-04,3,1.15495599857240449637e-03,5.18281998665770515799e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(2,'2027-01-04T14:49:32+00:00','tictactoe:misere=false','baseline tactician','doejane',6347367270724768,'8 1 7 2 9',1,0,'made_a_line',NULL,NULL,0,NULL,1,4,1,1,1,'- 461 3719 229 185','[null,null,{"rule":"attack"},null,{"rule":"win"}]',2,3.90380300086690112948e-03,3.71886600078141782432e-03,2,6.90124999891850166022e-04,4.60674000350991263985e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(3,'2027-01-04T14:49:33+00:00','tictactoe:misere=false','poeann','baseline tactician',4721403420776568,'8 5 9 7 6 3',1,1,'made_a_line',NULL,NULL,0,NULL,2,4,0,1,1,'- 325 2459 28711 4987 844','[null,{"rule":"open"},null,{"rule":"block"},null,{"rule":"win"}]',2,7.4459269981161924079e-03,4.98664399856352247297e-03,3,2.98802609995618695393e-02,2.87108470001840032637e-02,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(4,'2027-01-04T14:49:33+00:00','tictactoe:misere=false','baseline tactician','poeann',6347367270724768,'8 9 5 7 2',1,0,'made_a_line',NULL,NULL,0,NULL,2,4,1,1,1,'- 2152 497 211 204','[null,null,{"rule":"attack"},null,{"rule":"win"}]',2,7.00533999406616203486e-04,4.96732000101474113762e-04,2,2.36368499827221967279e-03,2.15224799831048585474e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(5,'2027-01-04T14:49:34+00:00','tictactoe:misere=false','roerick','baseline tactician',4721403420776568,'8 5 6 3 7 9 4 1',1,1,'made_a_line',NULL,NULL,0,NULL,3,4,0,1,1,'- 589 455 2028 1635 2874 10996 18097','[null,{"rule":"open"},null,{"rule":"stop forks"},null,{"rule":"block"},null,{"rule":"win"}]',3,0.0130851870017068,1.0995637001542490907e-02,4,2.35869869993621250614e-02,1.80966269999771611765e-02,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(6,'2027-01-04T14:49:34+00:00','tictactoe:misere=false','baseline tactician','roerick',6347367270724768,'8 1 7 3 9',1,0,'made_a_line',NULL,NULL,0,NULL,3,4,1,1,1,'- 460 359 463 807','[null,null,{"rule":"attack"},null,{"rule":"win"}]',2,1.16568699922936502844e-03,8.065940000960836187e-04,2,9.22600998819689266383e-04,4.6276799912448041141e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
CREATE TABLE kept_games (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            updated_at TEXT NOT NULL,
            revision INTEGER NOT NULL,
            finished_as INTEGER,
            game TEXT NOT NULL,
            seating TEXT NOT NULL
        );
CREATE TABLE lessons (game INTEGER PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "lessons" VALUES(1,'{"kind": "held", "ply": 4, "better": ["6"]}');
INSERT INTO "lessons" VALUES(2,'{"kind": "held", "ply": 1, "better": ["2", "5", "7", "9"]}');
INSERT INTO "lessons" VALUES(3,'{"kind": "held", "ply": 4, "better": ["3"]}');
INSERT INTO "lessons" VALUES(4,'{"kind": "held", "ply": 3, "better": ["2"]}');
INSERT INTO "lessons" VALUES(5,'{"kind": "held", "ply": 6, "better": ["1"]}');
INSERT INTO "lessons" VALUES(6,'{"kind": "held", "ply": 1, "better": ["2", "5", "7", "9"]}');
CREATE TABLE links (
            token TEXT PRIMARY KEY,
            kept_game INTEGER NOT NULL,
            role TEXT NOT NULL,
            sides INTEGER NOT NULL
        );
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "settings" VALUES('settings_fingerprint','"42d7ad4454404aaa"');
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "tictactoe:misere=false", "games": 2, "seed": 7319, "opening-plies": 0, "openings": "d3886a04d908", "ponder": false, "move-time": 10.0, "clock": null, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "adjudicate": null, "memory": null, "isolate": true, "sandbox": false, "forfeit-unreachable": false, "allow-search": false}, "schedule": {"format": "gauntlet", "shares_starts": false, "options": {}, "rounds": []}, "scheduled": 6, "plugins": {}, "board_origin": {"kind": "bundled", "name": "", "folder": ""}}');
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
INSERT INTO "totals" VALUES('doejane','tictactoe:misere=false',0,2,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('baseline tactician','tictactoe:misere=false',6,0,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('poeann','tictactoe:misere=false',0,2,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('roerick','tictactoe:misere=false',0,2,0,0,0,0,0,'bundled','');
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
