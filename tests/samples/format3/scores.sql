BEGIN TRANSACTION;
CREATE TABLE bot_names (bot TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE);
INSERT INTO "bot_names" VALUES('/home/ada/class/ada.py','class/ada.py');
CREATE TABLE dependencies (
        entrant INTEGER NOT NULL,
        name TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        PRIMARY KEY (entrant, name)
    );
CREATE TABLE entrants (
            id INTEGER PRIMARY KEY,
            label TEXT NOT NULL UNIQUE,
            seed_key TEXT NOT NULL,
            challenger INTEGER NOT NULL,
            withdrawn INTEGER NOT NULL,
            version INTEGER NOT NULL,
            facts TEXT NOT NULL
        );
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
INSERT INTO "games" VALUES(1,'2027-01-04T14:49:38+00:00','tictactoe:misere=false','class/ada.py','sensible',793194334382198,'3 7 1 2 5 9 6 8',0,1,'made_a_line',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'3702 230 2054 135 1366 118 358 29','[null,{"rule":"random"},null,{"rule":"block"},null,{"rule":"block"},null,{"rule":"win"}]',4,7.47934199898736551403e-03,3.70166399989102501422e-03,4,5.12941998749738559126e-04,2.30292000196641311049e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(2,'2027-01-04T14:49:41+00:00','tictactoe:misere=false','human','sensible',793194334382198,'5 1',2,1,'resignation',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,'- -',NULL,0,0.0,NULL,0,0.0,NULL,1,1,1,0,'{"hint":true}',0,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(3,'2027-01-04T14:49:52+00:00','tictactoe:misere=false','Ada','Bo',988214815,'1 4 2 5 3',0,0,'made_a_line',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'- - 99345 72051 80282',NULL,2,0.179627,0.099345,1,0.072051,0.072051,0,3,NULL,0,NULL,NULL,NULL,'600+2','bundled','','');
CREATE TABLE kept_games (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            updated_at TEXT NOT NULL,
            revision INTEGER NOT NULL,
            finished_as INTEGER,
            game TEXT NOT NULL,
            seating TEXT NOT NULL
        );
INSERT INTO "kept_games" VALUES(2,'2027-01-04T14:49:44+00:00',2,NULL,'{"board": "tictactoe:misere=false", "origin": "bundled", "plugin": "", "plugin_folder": "", "first": "human", "second": "sensible", "seed": 793194334382198, "moves": "5 7", "opening_plies": 0, "winner": null, "reason": "", "forfeit": null, "fault": null, "assisted": false, "times": "0 249", "infos": "[null,{\"rule\":\"random\"}]", "set_up": false, "people": 1, "helped": null, "last_info": null, "last_side": null, "spent": null, "time_control": "60+0.5", "first_moves": 1, "first_seconds": 0.0, "first_longest": 0.0, "second_moves": 1, "second_seconds": 0.0002492679996066727, "second_longest": 0.0002492679996066727, "game_id": "768aaf0412effaaab27ebcef"}','{"specs": ["human", "sensible"], "labels": ["", ""], "folder": "/home/ada", "settings": {"move-time": 10.0, "clock": "60+0.5", "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "adjudicate": null, "memory": null, "isolate": null, "sandbox": null, "forfeit-unreachable": false, "allow-search": true}, "with_friend": false, "times_people": false, "turn_seconds": 0.0, "proposal": null, "rematch": null}');
INSERT INTO "kept_games" VALUES(3,'2027-01-04T14:49:52+00:00',9,3,'{"board": "tictactoe:misere=false", "origin": "bundled", "plugin": "", "plugin_folder": "", "first": "Ada", "second": "Bo", "seed": 988214815, "moves": "1 4 2 5 3", "opening_plies": 0, "winner": 0, "reason": "made_a_line", "forfeit": null, "fault": null, "assisted": false, "times": "- - 99345 72051 80282", "infos": null, "set_up": false, "people": 3, "helped": null, "last_info": null, "last_side": null, "spent": null, "time_control": "600+2", "first_moves": 2, "first_seconds": 0.179627, "first_longest": 0.099345, "second_moves": 1, "second_seconds": 0.072051, "second_longest": 0.072051, "game_id": "45655b1cdc5b6560e90afb88"}','{"specs": ["human", "human"], "labels": ["", ""], "folder": "/home/ada", "settings": {"move-time": 10.0, "clock": "600+2", "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "adjudicate": null, "memory": null, "isolate": null, "sandbox": null, "forfeit-unreachable": false, "allow-search": true}, "with_friend": true, "times_people": true, "turn_seconds": 0.0, "proposal": null, "rematch": 4}');
INSERT INTO "kept_games" VALUES(4,'2027-01-04T14:49:52+00:00',4,NULL,'{"board": "tictactoe:misere=false", "origin": "bundled", "plugin": "", "plugin_folder": "", "first": "Bo", "second": "Ada", "seed": 724394247, "moves": "5 1", "opening_plies": 0, "winner": null, "reason": "", "forfeit": null, "fault": null, "assisted": false, "times": "- -", "infos": null, "set_up": false, "people": 3, "helped": null, "last_info": null, "last_side": null, "spent": null, "time_control": "600+2", "first_moves": 0, "first_seconds": 0, "first_longest": null, "second_moves": 0, "second_seconds": 0, "second_longest": null, "game_id": "16daf91d4f34bbc8330bec83"}','{"specs":["human","human"],"labels":["",""],"folder":"/home/ada","settings":{"move-time":10.0,"clock":"600+2","grace":1.0,"startup-time":60.0,"max-plies":2000,"adjudicate":null,"memory":null,"isolate":null,"sandbox":null,"forfeit-unreachable":false,"allow-search":true},"with_friend":true,"times_people":true,"turn_seconds":0.280612698999903,"proposal":["draw",0,false],"rematch":null}');
INSERT INTO "kept_games" VALUES(5,'2027-01-04T14:49:52+00:00',1,NULL,'{"board": "tictactoe:misere=false", "origin": "bundled", "plugin": "", "plugin_folder": "", "first": "Ada", "second": "Friend", "seed": 295403767, "moves": "", "opening_plies": 0, "winner": null, "reason": "", "forfeit": null, "fault": null, "assisted": false, "times": "", "infos": null, "set_up": false, "people": 3, "helped": null, "last_info": null, "last_side": null, "spent": null, "time_control": null, "first_moves": 0, "first_seconds": 0, "first_longest": null, "second_moves": 0, "second_seconds": 0, "second_longest": null, "game_id": "fd49b141444ba031e024fdef"}','{"specs": ["human", "human"], "labels": ["", ""], "folder": "/home/ada", "settings": {"move-time": 10.0, "clock": null, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "adjudicate": null, "memory": null, "isolate": null, "sandbox": null, "forfeit-unreachable": false, "allow-search": true}, "with_friend": true, "times_people": false, "turn_seconds": 0.0, "proposal": null, "rematch": null}');
INSERT INTO "kept_games" VALUES(6,'2027-01-04T14:49:52+00:00',1,1,'{"board": "tictactoe:misere=false", "origin": "bundled", "plugin": "", "plugin_folder": "", "first": "class/ada.py", "second": "sensible", "seed": 793194334382198, "moves": "3 7 1 2 5 9 6 8", "opening_plies": 0, "winner": 1, "reason": "made_a_line", "forfeit": null, "fault": null, "assisted": false, "times": "3702 230 2054 135 1366 118 358 29", "infos": "[null,{\"rule\":\"random\"},null,{\"rule\":\"block\"},null,{\"rule\":\"block\"},null,{\"rule\":\"win\"}]", "set_up": false, "people": 0, "helped": null, "last_info": null, "last_side": null, "spent": null, "time_control": null, "first_moves": 0, "first_seconds": 0, "first_longest": null, "second_moves": 0, "second_seconds": 0, "second_longest": null, "game_id": ""}','{"specs": [], "labels": ["", ""], "folder": "", "settings": {"move-time": 10.0, "clock": null, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "adjudicate": null, "memory": null, "isolate": null, "sandbox": null, "forfeit-unreachable": false, "allow-search": true}, "with_friend": false, "times_people": false, "turn_seconds": 0.0, "proposal": null, "rematch": null}');
CREATE TABLE lessons (game INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE links (
            token TEXT PRIMARY KEY,
            kept_game INTEGER NOT NULL,
            role TEXT NOT NULL,
            sides INTEGER NOT NULL
        );
INSERT INTO "links" VALUES('5vAVd44M2v43Hn8LNHIFzEWS',3,'spent',0);
INSERT INTO "links" VALUES('E0Kd3tJbmP4bWeWU9vti_zOj',3,'watch',0);
INSERT INTO "links" VALUES('74Z4Frqx-Bg6pXTc0Zu78tqk',3,'host',1);
INSERT INTO "links" VALUES('8_tTbijZXmOimfcn7iLY0Wi6',3,'friend',2);
INSERT INTO "links" VALUES('txA3t5wy7sWgFw8zdUs1E0UL',4,'friend',1);
INSERT INTO "links" VALUES('QiUZ_AQaxD-W_5xklLwZ4YxJ',4,'watch',0);
INSERT INTO "links" VALUES('5prr8HS5-dIVOzYoZZFbW4r_',4,'host',2);
INSERT INTO "links" VALUES('No9qPYQeM9JECf1zQrm162o9',5,'invite',2);
INSERT INTO "links" VALUES('BJKfn5dZt-Xw6sCesRMudTqR',5,'watch',0);
INSERT INTO "links" VALUES('UY_PvbzaJP6hb0FOZYs35RIZ',5,'host',1);
INSERT INTO "links" VALUES('enova1hFnW27y6DxpyvApktj',6,'watch',0);
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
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
INSERT INTO "totals" VALUES('class/ada.py','tictactoe:misere=false',0,1,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('sensible','tictactoe:misere=false',2,0,0,0,1,0,0,'bundled','');
INSERT INTO "totals" VALUES('human','tictactoe:misere=false',0,1,0,1,1,1,0,'bundled','');
INSERT INTO "totals" VALUES('Ada','tictactoe:misere=false',1,0,0,0,0,1,0,'bundled','');
INSERT INTO "totals" VALUES('Bo','tictactoe:misere=false',0,1,0,0,0,1,0,'bundled','');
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
INSERT INTO "sqlite_sequence" VALUES('kept_games',6);
COMMIT;
PRAGMA application_id = 1349286247;
PRAGMA user_version = 3;
