-- A two-game tournament in format version 1. This file never changes.
PRAGMA application_id = 1349286247;
PRAGMA user_version = 1;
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
INSERT INTO "games" VALUES(1,'2026-12-25T04:56:49+00:00','tictactoe:misere=false','minimax','centre',4683607066533882,'9 5 4',0,0,'forfeit','illegal_move','{"message": "returned 5, which is not a legal move", "position": "  1 | 2 | 3\n ---+---+---\n  X | O | 6\n ---+---+---\n  7 | 8 | X", "legal_moves": ["1", "2", "3", "6", "7", "8"], "traceback": "", "output": "", "reproduce": "plyground play random centre.py --board tictactoe:misere=false --game-seed 4683607066533882 --follow 9,5,4 --isolate --no-save"}',0,1);
INSERT INTO "games" VALUES(2,'2026-12-25T04:56:49+00:00','tictactoe:misere=false','centre','minimax',793194334382198,'5 7',0,1,'forfeit','illegal_move','{"message": "returned 5, which is not a legal move", "position": "  1 | 2 | 3\n ---+---+---\n  4 | X | 6\n ---+---+---\n  O | 8 | 9", "legal_moves": ["1", "2", "3", "4", "6", "8", "9"], "traceback": "", "output": "", "reproduce": "plyground play centre.py random --board tictactoe:misere=false --game-seed 793194334382198 --follow 5,7 --isolate --no-save"}',0,0);
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "tictactoe:misere=false", "games": 2, "seed": 1, "opening-plies": 0, "gauntlet": 0, "move-time": 10.0, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "memory": null}, "entrants": [{"label": "centre", "player": "centre.py", "files": {"centre.py": "664e8d20223b4546"}}, {"label": "minimax", "player": "minimax", "files": {}}], "plugins": {}, "scheduled": 2}');
CREATE TABLE totals (
            player TEXT NOT NULL,
            board TEXT NOT NULL,
            wins INTEGER NOT NULL,
            losses INTEGER NOT NULL,
            draws INTEGER NOT NULL,
            assisted INTEGER NOT NULL,
            PRIMARY KEY (player, board)
        );
INSERT INTO "totals" VALUES('minimax','tictactoe:misere=false',2,0,0,0);
INSERT INTO "totals" VALUES('centre','tictactoe:misere=false',0,2,0,0);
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
