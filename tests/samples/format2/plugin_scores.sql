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
INSERT INTO "games" VALUES(1,'2026-12-31T09:46:38+00:00','hex:size=3','sensible','random',793194334382198,'c1 a3 a1 b1 b2 a2 b3',0,0,'joined_the_edges',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'164 16 79 11 57 11 30','[{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"win"}]',4,3.30169990775175392627e-04,1.64329001563601195812e-04,3,3.81819991162046790122e-05,1.5990000974852591753e-05,0,0,NULL);
INSERT INTO "games" VALUES(2,'2026-12-31T09:46:38+00:00','hex:size=3','random','sensible',4683607066533882,'c3 a2 b2 c1 b3 b1',0,1,'joined_the_edges',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'72 117 12 69 10 29','[null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"win"}]',3,9.42769911489449441432e-05,7.21249962225556373596e-05,3,2.1441200078697875142e-04,1.16759001684840768575e-04,0,0,NULL);
INSERT INTO "games" VALUES(3,'2026-12-31T09:46:39+00:00','ultimate','sensible','random',793194334382198,'g9 c8 h6 d9 a8 b6 f7 h3 f8 g4 b1 f3 i8 h4 e1 d1 b3 e9 e8 f6 i9 h9 f9 g7 b2 e4 f1 g3 a7 h8 d4 b4 e3 i4 i1 g2 c5 f4 h2 d6 b8 e6 b7 d2 c4 g1 a6 c7 h7 d3 c9 g8 b5',0,0,'three_boards_in_a_row',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'523 4046 175 12 118 11 118 12 112 10 118 10 110 9 144 11 108 9 104 9 102 9 93 9 106 9 106 9 237 13 184 11 168 11 107 14 184 11 99 9 100 9 155 9 124 9 4214 15 167 11 91 9 26','[{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"block"},null,{"rule":"block"},null,{"rule":"block"},null,{"rule":"block"},null,{"rule":"random"},null,{"rule":"win"}]',27,0.00789331898704404,4.21407300018472597002e-03,26,0.00431009400926996,4.04636800521984696388e-03,0,0,NULL);
INSERT INTO "games" VALUES(4,'2026-12-31T09:46:40+00:00','othello:size=3','sensible','random',793194334382198,'c1 a3 a1 b1 b2 a2 b3',0,0,'joined_the_edges',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'150 14 74 11 55 11 4074','[{"rule":"random"},null,{"rule":"random"},null,{"rule":"random"},null,{"rule":"win"}]',4,4.35265099804382771253e-03,4.07410899788374081254e-03,3,3.54369913111440837383e-05,1.40659976750612258911e-05,0,0,NULL);
INSERT INTO "games" VALUES(5,'2026-12-31T09:46:40+00:00','tictactoe:misere=false','sensible','random',793194334382198,'3 7 1 2 5 4 9',0,0,'made_a_line',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'299 11 163 10 119 13 37','[{"rule":"random"},null,{"rule":"extend"},null,{"rule":"extend"},null,{"rule":"win"}]',4,6.17487996350973844528e-04,2.9863999952794983983e-04,3,3.48050016327761113643e-05,1.3475997548084706068e-05,0,0,NULL);
CREATE TABLE kept_games (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            updated_at TEXT NOT NULL,
            revision INTEGER NOT NULL,
            finished_as INTEGER,
            game TEXT NOT NULL,
            seating TEXT NOT NULL
        );
INSERT INTO "kept_games" VALUES(1,'2026-12-31T09:46:41+00:00',2,NULL,'{"board": "hex:size=3", "first": "Ada", "second": "random", "seed": 793194334382198, "moves": "b2 a3", "opening_plies": 0, "winner": null, "reason": "", "forfeit": null, "fault": null, "assisted": false, "times": "360 57", "infos": null, "first_moves": 1, "first_seconds": 0.00036009500036016107, "first_longest": 0.00036009500036016107, "second_moves": 1, "second_seconds": 5.67559982300736e-05, "second_longest": 5.67559982300736e-05, "set_up": false, "people": 1, "helped": null}','{"specs": ["human", "random"], "folder": ".", "settings": {"move_time": 10.0, "clock": null, "grace": 1.0, "startup_time": 60.0, "max_plies": 2000, "memory": null, "isolate": null, "sandbox": false, "private": []}, "with_friend": false}');
CREATE TABLE links (
            token TEXT PRIMARY KEY,
            kept_game INTEGER NOT NULL,
            role TEXT NOT NULL,
            sides INTEGER NOT NULL
        );
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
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
INSERT INTO "totals" VALUES('sensible','ultimate',1,0,0,0,0,0);
INSERT INTO "totals" VALUES('random','ultimate',0,1,0,0,0,0);
INSERT INTO "totals" VALUES('sensible','othello:size=3',1,0,0,0,0,0);
INSERT INTO "totals" VALUES('random','othello:size=3',0,1,0,0,0,0);
INSERT INTO "totals" VALUES('sensible','tictactoe:misere=false',1,0,0,0,0,0);
INSERT INTO "totals" VALUES('random','tictactoe:misere=false',0,1,0,0,0,0);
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
INSERT INTO "sqlite_sequence" VALUES('kept_games',1);
COMMIT;
PRAGMA application_id = 1349286247;
PRAGMA user_version = 2;
