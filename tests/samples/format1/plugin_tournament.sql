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
INSERT INTO "games" VALUES(1,'2026-12-31T09:46:37+00:00','hex:size=3','sensible','random',2527903947868056,'c1 c2 c3 a1 b3 b1 b2',0,0,'joined_the_edges',NULL,NULL,0,0);
INSERT INTO "games" VALUES(2,'2026-12-31T09:46:37+00:00','hex:size=3','random','sensible',3392541881101493,'a2 b2 b1 a3 c1 c2',0,1,'joined_the_edges',NULL,NULL,0,1);
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "hex:size=3", "games": 2, "seed": 3, "opening-plies": 0, "gauntlet": 0, "move-time": 10.0, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "memory": null}, "entrants": [{"label": "sensible", "player": "sensible", "files": {}}, {"label": "random", "player": "random", "files": {}}], "plugins": {"hexgame.py": "e9b8d18b0f746011"}, "scheduled": 2}');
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
