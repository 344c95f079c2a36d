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
INSERT INTO "entrants" VALUES(1,'doejane_12345_67890_my_bot-1','0',0,0,1,'{"player": "download/doejane_12345_67890_my_bot-1.py", "files": {"doejane_12345_67890_my_bot-1.py": "a88853f6c4d4d7c9", "my_bot.py (its own)": "a88853f6c4d4d7c9"}, "id": "12345"}');
INSERT INTO "entrants" VALUES(2,'poeann_12347_67893_agent','1',0,0,1,'{"player": "download/poeann_12347_67893_agent.py", "files": {"poeann_12347_67893_agent.py": "c233f0169bb1cc21", "agent.py (its own)": "c233f0169bb1cc21"}, "id": "12347"}');
INSERT INTO "entrants" VALUES(3,'roerick_LATE_12346_67891_bot','2',0,0,1,'{"player": "download/roerick_LATE_12346_67891_bot.py", "files": {"roerick_LATE_12346_67891_bot.py": "9cfda976dff9cd0c", "bot.py (its own)": "9cfda976dff9cd0c", "notes.txt (its own)": "4376201161e7fd7d"}, "id": "12346"}');
INSERT INTO "entrants" VALUES(4,'sensible','3',0,0,1,'{"player": "sensible", "files": {}}');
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
INSERT INTO "games" VALUES(1,'2026-12-31T00:32:50+00:00','tictactoe:misere=false','doejane_12345_67890_my_bot-1','poeann_12347_67893_agent',5833696241740484,'1 9 2 8 3',0,0,'made_a_line',NULL,NULL,0,NULL,1,2,0,1,1,'1477 253 621 194 188',NULL,3,2.28560600021410209592e-03,1.47681900011775724124e-03,2,0.000446737000174835,2.52633000172863830812e-04,0,0,NULL);
INSERT INTO "games" VALUES(2,'2026-12-31T00:32:50+00:00','tictactoe:misere=false','poeann_12347_67893_agent','doejane_12345_67890_my_bot-1',5706624155005464,'9 1 8 2 7',0,0,'made_a_line',NULL,NULL,0,NULL,1,2,1,1,1,'165 1752 186 183 155',NULL,3,5.05978999854050925932e-04,1.85688000101436045952e-04,2,1.93441700002949801273e-03,1.75156399996012623887e-03,0,0,NULL);
INSERT INTO "games" VALUES(3,'2026-12-31T00:32:50+00:00','tictactoe:misere=false','poeann_12347_67893_agent','roerick_LATE_12346_67891_bot',346320930580438,'9 4 8 2 7',0,0,'made_a_line',NULL,NULL,0,NULL,2,3,0,1,1,'1130 4778 9912 714 219',NULL,3,1.12615169998662167927e-02,9.91221699996458482928e-03,2,5.49115699982394289691e-03,0.00477757799990286,0,0,NULL);
INSERT INTO "games" VALUES(4,'2026-12-31T00:32:50+00:00','tictactoe:misere=false','roerick_LATE_12346_67891_bot','poeann_12347_67893_agent',7042832589850677,'6 9 1 8 2 7',0,1,'made_a_line',NULL,NULL,0,NULL,2,3,1,1,1,'283 167 208 152 154 252',NULL,3,6.44920000013371463865e-04,2.83041000102457473985e-04,3,5.71610999941185582429e-04,2.52262999993035919032e-04,0,0,NULL);
INSERT INTO "games" VALUES(5,'2026-12-31T00:32:50+00:00','tictactoe:misere=false','doejane_12345_67890_my_bot-1','sensible',418993427659772,'1 8 2 3 4 7 5 9',0,1,'made_a_line',NULL,NULL,0,NULL,1,4,0,1,1,'3120 912 1042 457 173 312 1179 236','[null,{"rule":"random"},null,{"rule":"block"},null,{"rule":"block"},null,{"rule":"win"}]',4,5.51449899990075209643e-03,3.12030999998569313902e-03,4,1.9170659998053452e-03,9.12190999997619655914e-04,0,0,NULL);
INSERT INTO "games" VALUES(6,'2026-12-31T00:32:50+00:00','tictactoe:misere=false','sensible','doejane_12345_67890_my_bot-1',314205890370876,'8 1 9 2 7',0,0,'made_a_line',NULL,NULL,0,NULL,1,4,1,1,1,'3878 945 486 212 216','[{"rule":"random"},null,{"rule":"extend"},null,{"rule":"win"}]',3,4.58041799993225140497e-03,3.87804100000721518881e-03,2,1.15759100003742787521e-03,0.000945423000075607,0,0,NULL);
INSERT INTO "games" VALUES(7,'2026-12-31T00:32:51+00:00','tictactoe:misere=false','roerick_LATE_12346_67891_bot','sensible',188379029001426,'2 4 6 1 5 7',0,1,'made_a_line',NULL,NULL,0,NULL,3,4,0,1,1,'8186 13500 4530 457 163 184','[null,{"rule":"random"},null,{"rule":"extend"},null,{"rule":"win"}]',3,1.28785889999107894254e-02,8.18628999991233285982e-03,3,1.41411269999025535071e-02,1.34996540000429376959e-02,0,0,NULL);
INSERT INTO "games" VALUES(8,'2026-12-31T00:32:51+00:00','tictactoe:misere=false','sensible','roerick_LATE_12346_67891_bot',5982421890866841,'4 2 7 3 1',0,0,'made_a_line',NULL,NULL,0,NULL,3,4,1,1,1,'387 166 2436 155 174','[{"rule":"random"},null,{"rule":"extend"},null,{"rule":"win"}]',3,2.99671099969600618351e-03,2.43620900005225848872e-03,2,3.20051000016974285244e-04,1.65530999993279692716e-04,0,0,NULL);
INSERT INTO "games" VALUES(9,'2026-12-31T00:32:51+00:00','tictactoe:misere=false','poeann_12347_67893_agent','sensible',248516790227857,'9 4 8 7 6 1',0,1,'made_a_line',NULL,NULL,0,NULL,2,4,0,1,1,'987 576 206 361 160 2455','[null,{"rule":"random"},null,{"rule":"block"},null,{"rule":"win"}]',3,1.35247700018226169049e-03,9.86570000122810597531e-04,3,3.39192000046750763431e-03,2.45546400014973187353e-03,0,0,NULL);
INSERT INTO "games" VALUES(10,'2026-12-31T00:32:51+00:00','tictactoe:misere=false','sensible','poeann_12347_67893_agent',6306161022576721,'2 9 3 8 1',0,0,'made_a_line',NULL,NULL,0,NULL,2,4,1,1,1,'378 277 1551 158 1317','[{"rule":"random"},null,{"rule":"extend"},null,{"rule":"win"}]',3,3.24601499983145913574e-03,1.55109799993624619673e-03,2,4.34273999871948035433e-04,2.76598000027661328203e-04,0,0,NULL);
INSERT INTO "games" VALUES(11,'2026-12-31T00:32:51+00:00','tictactoe:misere=false','doejane_12345_67890_my_bot-1','roerick_LATE_12346_67891_bot',5133979647715208,'1 3 2 7 4 6 5 8 9',0,0,'made_a_line',NULL,NULL,0,NULL,1,3,0,1,1,'1179 209 169 151 138 154 2255 19224 804',NULL,5,4.54439099985393113456e-03,2.25512900010471639689e-03,4,1.97377810000034514814e-02,1.92242480000004434259e-02,0,0,NULL);
INSERT INTO "games" VALUES(12,'2026-12-31T00:32:51+00:00','tictactoe:misere=false','roerick_LATE_12346_67891_bot','doejane_12345_67890_my_bot-1',409118419170945,'9 1 5 2 7 3',0,1,'made_a_line',NULL,NULL,0,NULL,1,3,1,1,1,'308 268 291 225 211 229',NULL,3,8.10038000281565473414e-04,3.08138000036706216633e-04,3,7.22053000117739429697e-04,2.67912000026626628823e-04,0,0,NULL);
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
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "tictactoe:misere=false", "games": 2, "seed": 307169997, "opening-plies": 0, "gauntlet": 0, "move-time": 10.0, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "memory": null}, "plugins": {}, "scheduled": 12, "rules": {}}');
INSERT INTO "settings" VALUES('last_run','[1798677166.382422, 1798677172.0711539]');
CREATE TABLE totals (
            player TEXT NOT NULL,
            board TEXT NOT NULL,
            wins INTEGER NOT NULL,
            losses INTEGER NOT NULL,
            draws INTEGER NOT NULL,
            assisted INTEGER NOT NULL, set_up INTEGER NOT NULL DEFAULT 0, person INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (player, board)
        );
INSERT INTO "totals" VALUES('doejane_12345_67890_my_bot-1','tictactoe:misere=false',3,3,0,0,0,0);
INSERT INTO "totals" VALUES('poeann_12347_67893_agent','tictactoe:misere=false',3,3,0,0,0,0);
INSERT INTO "totals" VALUES('roerick_LATE_12346_67891_bot','tictactoe:misere=false',0,6,0,0,0,0);
INSERT INTO "totals" VALUES('sensible','tictactoe:misere=false',6,0,0,0,0,0);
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
