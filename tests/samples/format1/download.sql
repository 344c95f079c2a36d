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
INSERT INTO "games" VALUES(1,'2026-12-31T00:32:42+00:00','tictactoe:misere=false','doejane_12345_67890_my_bot-1','poeann_12347_67893_agent',5671071471412385,'1 9 2 8 3',0,0,'made_a_line',NULL,NULL,0,0);
INSERT INTO "games" VALUES(2,'2026-12-31T00:32:42+00:00','tictactoe:misere=false','doejane_12345_67890_my_bot-1','roerick_LATE_12346_67891_bot',3684106869250214,'1 8 2 5 3',0,0,'made_a_line',NULL,NULL,0,2);
INSERT INTO "games" VALUES(3,'2026-12-31T00:32:42+00:00','tictactoe:misere=false','poeann_12347_67893_agent','doejane_12345_67890_my_bot-1',3144885369532206,'9 1 8 2 7',0,0,'made_a_line',NULL,NULL,0,1);
INSERT INTO "games" VALUES(4,'2026-12-31T00:32:42+00:00','tictactoe:misere=false','poeann_12347_67893_agent','roerick_LATE_12346_67891_bot',5357600828368238,'9 4 8 6 7',0,0,'made_a_line',NULL,NULL,0,4);
INSERT INTO "games" VALUES(5,'2026-12-31T00:32:42+00:00','tictactoe:misere=false','roerick_LATE_12346_67891_bot','poeann_12347_67893_agent',7655497491926085,'9 8 2 7 1 6 3',0,0,'made_a_line',NULL,NULL,0,5);
INSERT INTO "games" VALUES(6,'2026-12-31T00:32:43+00:00','tictactoe:misere=false','roerick_LATE_12346_67891_bot','doejane_12345_67890_my_bot-1',2979930872916603,'1 2 6 3 4 5 9 7',0,1,'made_a_line',NULL,NULL,0,3);
INSERT INTO "games" VALUES(7,'2026-12-31T00:32:43+00:00','tictactoe:misere=false','poeann_12347_67893_agent','sensible',8335058212865152,'9 1 8 7 6 4',0,1,'made_a_line',NULL,NULL,0,8);
INSERT INTO "games" VALUES(8,'2026-12-31T00:32:43+00:00','tictactoe:misere=false','sensible','doejane_12345_67890_my_bot-1',1836144805275520,'3 1 5 2 7',0,0,'made_a_line',NULL,NULL,0,7);
INSERT INTO "games" VALUES(9,'2026-12-31T00:32:43+00:00','tictactoe:misere=false','doejane_12345_67890_my_bot-1','sensible',3866906921855029,'1 4 2 3 5 9 6 8 7',0,NULL,'full_board',NULL,NULL,0,6);
INSERT INTO "games" VALUES(10,'2026-12-31T00:32:43+00:00','tictactoe:misere=false','sensible','poeann_12347_67893_agent',5493898991867396,'9 8 6 7 3',0,0,'made_a_line',NULL,NULL,0,9);
INSERT INTO "games" VALUES(11,'2026-12-31T00:32:43+00:00','tictactoe:misere=false','roerick_LATE_12346_67891_bot','sensible',1143579757951100,'5 7 6 4 8 1',0,1,'made_a_line',NULL,NULL,0,10);
INSERT INTO "games" VALUES(12,'2026-12-31T00:32:43+00:00','tictactoe:misere=false','sensible','roerick_LATE_12346_67891_bot',2472634406263829,'7 3 4 9 1',0,0,'made_a_line',NULL,NULL,0,11);
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "tictactoe:misere=false", "games": 2, "seed": 978789107, "opening-plies": 0, "gauntlet": 0, "move-time": 10.0, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "memory": null}, "entrants": [{"label": "doejane_12345_67890_my_bot-1", "player": "download/doejane_12345_67890_my_bot-1.py", "files": {"doejane_12345_67890_my_bot-1.py": "a88853f6c4d4d7c9"}}, {"label": "poeann_12347_67893_agent", "player": "download/poeann_12347_67893_agent.py", "files": {"poeann_12347_67893_agent.py": "c233f0169bb1cc21"}}, {"label": "roerick_LATE_12346_67891_bot", "player": "download/roerick_LATE_12346_67891_bot.py", "files": {"roerick_LATE_12346_67891_bot.py": "9cfda976dff9cd0c"}}, {"label": "sensible", "player": "sensible", "files": {}}], "plugins": {}, "scheduled": 12}');
CREATE TABLE totals (
            player TEXT NOT NULL,
            board TEXT NOT NULL,
            wins INTEGER NOT NULL,
            losses INTEGER NOT NULL,
            draws INTEGER NOT NULL,
            assisted INTEGER NOT NULL,
            PRIMARY KEY (player, board)
        );
INSERT INTO "totals" VALUES('doejane_12345_67890_my_bot-1','tictactoe:misere=false',3,2,1,0);
INSERT INTO "totals" VALUES('poeann_12347_67893_agent','tictactoe:misere=false',2,4,0,0);
INSERT INTO "totals" VALUES('roerick_LATE_12346_67891_bot','tictactoe:misere=false',1,5,0,0);
INSERT INTO "totals" VALUES('sensible','tictactoe:misere=false',5,0,1,0);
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
