BEGIN TRANSACTION;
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
        );
INSERT INTO "games" VALUES(1,'2026-12-31T09:46:35+00:00','hex:size=3','sensible','random',793194334382198,'c1 a3 a1 b1 b2 a2 b3',0,0,'joined_the_edges',NULL,NULL,0,NULL);
INSERT INTO "games" VALUES(2,'2026-12-31T09:46:35+00:00','hex:size=3','random','sensible',4683607066533882,'c3 a2 b2 c1 b3 b1',0,1,'joined_the_edges',NULL,NULL,0,NULL);
INSERT INTO "games" VALUES(3,'2026-12-31T09:46:35+00:00','othello:size=3','sensible','random',793194334382198,'c1 a3 a1 b1 b2 a2 b3',0,0,'joined_the_edges',NULL,NULL,0,NULL);
INSERT INTO "games" VALUES(4,'2026-12-31T09:46:36+00:00','tictactoe:misere=false','sensible','random',793194334382198,'3 7 1 2 5 4 9',0,0,'made_a_line',NULL,NULL,0,NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE totals (
            player TEXT NOT NULL,
            board TEXT NOT NULL,
            wins INTEGER NOT NULL,
            losses INTEGER NOT NULL,
            draws INTEGER NOT NULL,
            assisted INTEGER NOT NULL,
            PRIMARY KEY (player, board)
        );
INSERT INTO "totals" VALUES('sensible','hex:size=3',2,0,0,0);
INSERT INTO "totals" VALUES('random','hex:size=3',0,2,0,0);
INSERT INTO "totals" VALUES('sensible','othello:size=3',1,0,0,0);
INSERT INTO "totals" VALUES('random','othello:size=3',0,1,0,0);
INSERT INTO "totals" VALUES('sensible','tictactoe:misere=false',1,0,0,0);
INSERT INTO "totals" VALUES('random','tictactoe:misere=false',0,1,0,0);
CREATE TRIGGER keep_totals AFTER INSERT ON games BEGIN
            INSERT INTO totals VALUES
                (new.first, new.board,
                 new.winner IS 0, new.winner IS 1, new.winner IS NULL, new.assisted),
                (new.second, new.board,
                 new.winner IS 1, new.winner IS 0, new.winner IS NULL, new.assisted)
            ON CONFLICT (player, board) DO UPDATE SET
                wins = wins + excluded.wins, losses = losses + excluded.losses,
                draws = draws + excluded.draws, assisted = assisted + excluded.assisted;
        END;
COMMIT;
PRAGMA application_id = 1349286247;
PRAGMA user_version = 1;
