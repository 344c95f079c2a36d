BEGIN TRANSACTION;
CREATE TABLE bot_names (bot TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE dependencies (
        entrant INTEGER NOT NULL,
        name TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        PRIMARY KEY (entrant, name)
    );
INSERT INTO "dependencies" VALUES(1,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(1,'module:abacus','absent');
INSERT INTO "dependencies" VALUES(1,'file:/home/ada/abacus/__init__.py','absent');
INSERT INTO "dependencies" VALUES(1,'file:/home/ada/abacus.py','absent');
INSERT INTO "dependencies" VALUES(2,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(2,'player:sensible','revision 1');
INSERT INTO "dependencies" VALUES(3,'player:random','revision 1');
INSERT INTO "dependencies" VALUES(3,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(4,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(5,'board:tictactoe','revision 1');
INSERT INTO "dependencies" VALUES(6,'board:tictactoe','revision 1');
CREATE TABLE entrants (
            id INTEGER PRIMARY KEY,
            label TEXT NOT NULL UNIQUE,
            seed_key TEXT NOT NULL,
            challenger INTEGER NOT NULL,
            withdrawn INTEGER NOT NULL,
            version INTEGER NOT NULL,
            facts TEXT NOT NULL
        );
INSERT INTO "entrants" VALUES(1,'needy','0',0,0,1,'{"player": "needy.py", "own_name": "", "files": {"needy.py": "92ceea480e748690"}, "id": "", "folder": "/home/ada", "release": ""}');
INSERT INTO "entrants" VALUES(2,'sensible','1',0,0,1,'{"player": "sensible", "own_name": "", "files": {}, "id": "", "folder": "", "release": ""}');
INSERT INTO "entrants" VALUES(3,'random','2',0,1,1,'{"player": "random", "own_name": "", "files": {}, "id": "", "folder": "", "release": ""}');
INSERT INTO "entrants" VALUES(4,'ada','"ada"',0,0,1,'{"player": "class/ada.py", "own_name": "", "files": {"ada.py": "e1af934ce7d9f1dd"}, "id": "", "folder": "", "release": ""}');
INSERT INTO "entrants" VALUES(5,'bo','"bo"',0,0,2,'{"player": "class/bo/bot.py", "own_name": "", "files": {"bot.py": "a88853f6c4d4d7c9"}, "id": "", "folder": "", "release": ""}');
INSERT INTO "entrants" VALUES(6,'cy','"cy"',0,0,1,'{"player": "class/cy.py", "own_name": "", "files": {"cy.py": "9989fdf7fef93a2b"}, "id": "", "folder": "", "release": ""}');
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
INSERT INTO "games" VALUES(1,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','needy','sensible',2527903947868056,'4 2',2,1,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play needy.py random --board tictactoe:misere=false --game-seed 2527903947868056 --from 4,2 --isolate --no-save"}',0,NULL,1,2,0,1,1,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(2,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','sensible','needy',3392541881101493,'4 2',2,0,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play random needy.py --board tictactoe:misere=false --game-seed 3392541881101493 --from 4,2 --isolate --no-save"}',0,NULL,1,2,1,1,1,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(3,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','needy','cy',7931165068763967,'4 2',2,1,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play needy.py random --board tictactoe:misere=false --game-seed 7931165068763967 --from 4,2 --isolate --no-save"}',0,NULL,1,6,0,1,1,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(4,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','cy','needy',1354400824136810,'4 2',2,0,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play random needy.py --board tictactoe:misere=false --game-seed 1354400824136810 --from 4,2 --isolate --no-save"}',0,NULL,1,6,1,1,1,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(5,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','sensible','random',6126589284624047,'4 2 7 9 1',2,0,'made_a_line',NULL,NULL,0,NULL,2,3,0,1,1,'- - 3416 334 521','[null,null,{"rule":"extend"},null,{"rule":"win"}]',2,3.93692499892495106905e-03,3.41570700038573704659e-03,1,3.34436999764875508844e-04,3.34436999764875508844e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(6,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','random','sensible',3941530716681998,'4 2 6 5 1 8',2,1,'made_a_line',NULL,NULL,0,NULL,2,3,1,1,1,'- - 208 341 169 2956','[null,null,null,{"rule":"block"},null,{"rule":"win"}]',2,3.76758000129484571516e-04,2.08000999919022433459e-04,2,3.29622299977927468717e-03,2.95550400005595292896e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(7,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','random','ada',1676126453977529,'4 2 6 3 9 8 5',2,0,'made_a_line',NULL,NULL,0,NULL,3,4,0,1,1,'- - 147 1219 188 603 263',NULL,3,5.99143000727053731679e-04,2.63444000665913335978e-04,2,1.82221799877879675477e-03,1.21893600044131744652e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(8,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','ada','random',5518726690695515,'4 2 6 9 1 3 5',2,0,'made_a_line',NULL,NULL,0,NULL,3,4,1,1,1,'- - 1650 943 276 578 361',NULL,3,2.28766099826316349208e-03,1.65043599918135441839e-03,2,1.52122399958898313343e-03,9.43470000493107363581e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(9,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','ada','bo',5916317034869776,'4 2 6 1 5',2,0,'made_a_line',NULL,NULL,0,NULL,4,5,0,1,1,'- - 2481 2285 3478',NULL,2,5.9588289987004827708e-03,3.47804499870107974857e-03,1,2.28498599972226656973e-03,2.28498599972226656973e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(10,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','bo','ada',4173761830211583,'4 2 1 9 3 8 5 6 7',2,0,'made_a_line',NULL,NULL,0,NULL,4,5,1,1,1,'- - 643 1365 670 375 3289 3842 654',NULL,4,5.25534899861668236553e-03,3.28923999950347933918e-03,3,5.58251199981896206736e-03,3.84228800066921394318e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(11,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','bo','cy',8508310058820186,'4 2 1 9 3 5 6',2,0,'forfeit','illegal_move','{"message": "returned ''5'', which is not a legal move (square 5 is taken; choose another)", "position": "  X | O | X\n ---+---+---\n  X | O | X\n ---+---+---\n  7 | 8 | O", "legal_moves": ["7", "8"], "traceback": "", "output": "", "reproduce": "plyground play random class/cy.py --board tictactoe:misere=false --game-seed 8508310058820186 --from 4,2 --follow 1,9,3,5,6 --memory 1024 --isolate --no-save"}',0,NULL,5,6,0,1,1,'- - 194 3982 225 830 185',NULL,3,6.03320999289280734956e-04,0.000225192001380492,2,4.81214800129237119108e-03,3.98187000064353924244e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(12,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','cy','bo',5299044295986792,'4 2 9 1 5 3',2,1,'made_a_line',NULL,NULL,0,NULL,5,6,1,1,1,'- - 8175 2433 2213 213',NULL,2,1.03878669997357064858e-02,8.17450499926053453236e-03,2,2.64654399870778433978e-03,2.43317399872466921806e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(13,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','needy','random',8053367118170442,'4 2',2,1,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play needy.py random --board tictactoe:misere=false --game-seed 8053367118170442 --from 4,2 --isolate --no-save"}',0,NULL,1,3,0,1,1,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(14,'2027-01-04T14:48:24+00:00','tictactoe:misere=false','random','needy',4606598963088046,'4 2',2,0,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play random needy.py --board tictactoe:misere=false --game-seed 4606598963088046 --from 4,2 --isolate --no-save"}',0,NULL,1,3,1,1,1,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(15,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','needy','bo',413295002016007,'4 2',2,1,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play needy.py random --board tictactoe:misere=false --game-seed 413295002016007 --from 4,2 --isolate --no-save"}',0,NULL,1,5,0,1,1,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(16,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','bo','needy',6834365335034901,'4 2',2,0,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play random needy.py --board tictactoe:misere=false --game-seed 6834365335034901 --from 4,2 --isolate --no-save"}',0,NULL,1,5,1,1,1,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(17,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','sensible','ada',1870222277940378,'4 2 6 9 5',2,0,'made_a_line',NULL,NULL,0,NULL,2,4,0,1,1,'- - 1643 1644 1228','[null,null,{"rule":"extend"},null,{"rule":"win"}]',2,2.87118599953828379511e-03,1.6429820007033413276e-03,1,1.64350300110527314245e-03,1.64350300110527314245e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(18,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','ada','sensible',2511138609638500,'4 2 6 5 3 8',2,1,'made_a_line',NULL,NULL,0,NULL,2,4,1,1,1,'- - 1451 1441 294 465','[null,null,null,{"rule":"block"},null,{"rule":"win"}]',2,1.74544500077900011092e-03,1.45125299968640320003e-03,2,1.90635499893687665462e-03,1.44133299909299239516e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(19,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','sensible','cy',6160797333500191,'4 2 6 9 5',2,0,'made_a_line',NULL,NULL,0,NULL,2,6,0,1,1,'- - 886 7216 1188','[null,null,{"rule":"extend"},null,{"rule":"win"}]',2,2.07458200020482763648e-03,1.18810899948584847152e-03,1,7.21566599895595572888e-03,7.21566599895595572888e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(20,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','cy','sensible',7588050249485093,'4 2 9 1 5 3',2,1,'made_a_line',NULL,NULL,0,NULL,2,6,1,1,1,'- - 280 359 446 261','[null,null,null,{"rule":"extend"},null,{"rule":"win"}]',2,7.26392001524800434708e-04,4.46457001089584082365e-04,2,6.19672999164322391152e-04,3.58872999640880152583e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(21,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','random','bo',56460056439845,'4 2 1 3 5 6 9',2,0,'made_a_line',NULL,NULL,0,NULL,3,5,0,1,1,'- - 161 872 559 502 442',NULL,3,1.16177899872127454727e-03,5.59348998649511486291e-04,2,1.37463799910619854927e-03,8.72415999765507876873e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(22,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','bo','random',245915124123656,'4 2 1 3 5 8 6',2,0,'made_a_line',NULL,NULL,0,NULL,3,5,1,1,1,'- - 140 1306 445 146 181',NULL,3,7.65446000514202751219e-04,4.44684001195128075778e-04,2,1.45202400017296895384e-03,1.30585000079008750617e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(23,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','ada','cy',5988123715071384,'4 2 9 8 5',2,0,'forfeit','illegal_move','{"message": "returned ''5'', which is not a legal move (square 5 is taken; choose another)", "position": "  1 | O | 3\n ---+---+---\n  X | X | 6\n ---+---+---\n  7 | O | X", "legal_moves": ["1", "3", "6", "7"], "traceback": "", "output": "", "reproduce": "plyground play random class/cy.py --board tictactoe:misere=false --game-seed 5988123715071384 --from 4,2 --follow 9,8,5 --memory 1024 --isolate --no-save"}',0,NULL,4,6,0,1,1,'- - 2227 2830 372',NULL,2,2.59896500028844457119e-03,2.22684700020181480795e-03,1,2.83038000088708940893e-03,2.83038000088708940893e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(24,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','cy','ada',7079363855979430,'4 2 9 1 5 8',2,1,'forfeit','illegal_move','{"message": "returned ''5'', which is not a legal move (square 5 is taken; choose another)", "position": "  O | O | 3\n ---+---+---\n  X | X | 6\n ---+---+---\n  7 | O | X", "legal_moves": ["3", "6", "7"], "traceback": "", "output": "", "reproduce": "plyground play class/cy.py random --board tictactoe:misere=false --game-seed 7079363855979430 --from 4,2 --follow 9,1,5,8 --memory 1024 --isolate --no-save"}',0,NULL,4,6,1,1,1,'- - 1830 2464 259 209',NULL,2,2.0889080005872529e-03,1.8302630014659371227e-03,2,2.67205199997988529503e-03,2.46355099989159498363e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(25,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','needy','ada',8386257244631887,'4 2',2,1,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play needy.py random --board tictactoe:misere=false --game-seed 8386257244631887 --from 4,2 --isolate --no-save"}',0,NULL,1,4,0,1,1,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(26,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','ada','needy',5810978202832218,'4 2',2,0,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play random needy.py --board tictactoe:misere=false --game-seed 5810978202832218 --from 4,2 --isolate --no-save"}',0,NULL,1,4,1,1,1,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(27,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','sensible','bo',5012933964402650,'4 2 6 1 5',2,0,'made_a_line',NULL,NULL,0,NULL,2,5,0,1,1,'- - 712 691 992','[null,null,{"rule":"extend"},null,{"rule":"win"}]',2,1.70397699912427924573e-03,0.000991549999525887,1,6.91347000611131079494e-04,6.91347000611131079494e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(28,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','bo','sensible',6210751813673460,'4 2 1 7 3 5 6 8',2,1,'made_a_line',NULL,NULL,0,NULL,2,5,1,1,1,'- - 1984 1373 217 2644 386 519','[null,null,null,{"rule":"block"},null,{"rule":"extend"},null,{"rule":"win"}]',3,2.58680299884872511029e-03,1.98376099979213904589e-03,3,4.53517699861549772322e-03,2.64385899936314672231e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(29,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','random','cy',5234375574100288,'4 2 1 9 7',2,0,'made_a_line',NULL,NULL,0,NULL,3,6,0,1,1,'- - 601 1334 293',NULL,2,8.93406000614049844443e-04,6.00896999458200298249e-04,1,1.33368199931283015757e-03,1.33368199931283015757e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(30,'2027-01-04T14:48:25+00:00','tictactoe:misere=false','cy','random',5813001751949658,'4 2 9 3 5 6',2,1,'forfeit','illegal_move','{"message": "returned ''5'', which is not a legal move (square 5 is taken; choose another)", "position": "  1 | O | O\n ---+---+---\n  X | X | O\n ---+---+---\n  7 | 8 | X", "legal_moves": ["1", "7", "8"], "traceback": "", "output": "", "reproduce": "plyground play class/cy.py random --board tictactoe:misere=false --game-seed 5813001751949658 --from 4,2 --follow 9,3,5,6 --memory 1024 --isolate --no-save"}',0,NULL,3,6,1,1,1,'- - 621 515 446 2904',NULL,2,1.06724100078281480818e-03,6.20873999650939367711e-04,2,3.41820200083020608872e-03,2.90360600047279149293e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(31,'2027-01-04T14:48:30+00:00','tictactoe:misere=false','needy','bo',413295002016007,'4 2',2,1,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play needy.py random --board tictactoe:misere=false --game-seed 413295002016007 --from 4,2 --isolate --no-save"}',0,NULL,1,5,0,1,2,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(32,'2027-01-04T14:48:30+00:00','tictactoe:misere=false','bo','needy',6834365335034901,'4 2',2,0,'forfeit','crash','{"message": "could not play: needy.py does not load: ModuleNotFoundError: No module named ''abacus''", "position": "  1 | O | 3\n ---+---+---\n  X | 5 | 6\n ---+---+---\n  7 | 8 | 9", "legal_moves": ["1", "3", "5", "6", "7", "8", "9"], "traceback": "Traceback (most recent call last):\n  File \"/home/ada/needy.py\", line 1, in <module>\n    import abacus\nModuleNotFoundError: No module named ''abacus''", "output": "", "reproduce": "plyground play random needy.py --board tictactoe:misere=false --game-seed 6834365335034901 --from 4,2 --isolate --no-save"}',0,NULL,1,5,1,1,2,'- -',NULL,0,0.0,NULL,0,0.0,NULL,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(33,'2027-01-04T14:48:31+00:00','tictactoe:misere=false','sensible','bo',5012933964402650,'4 2 6 1 5',2,0,'made_a_line',NULL,NULL,0,NULL,2,5,0,1,2,'- - 401 479 314','[null,null,{"rule":"extend"},null,{"rule":"win"}]',2,0.00071504999868921,4.01081999370944686233e-04,1,4.78998999824398197233e-04,4.78998999824398197233e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(34,'2027-01-04T14:48:31+00:00','tictactoe:misere=false','bo','sensible',6210751813673460,'4 2 1 7 3 5 6 8',2,1,'made_a_line',NULL,NULL,0,NULL,2,5,1,1,2,'- - 713 340 295 451 286 441','[null,null,null,{"rule":"block"},null,{"rule":"extend"},null,{"rule":"win"}]',3,1.2937780011270660907e-03,7.12617000317550264298e-04,3,1.23194099978718440979e-03,4.51227000667131505906e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(35,'2027-01-04T14:48:31+00:00','tictactoe:misere=false','ada','bo',5916317034869776,'4 2 6 1 5',2,0,'made_a_line',NULL,NULL,0,NULL,4,5,0,1,2,'- - 551 1081 275',NULL,2,8.26208999569644220173e-04,5.51213999642641283571e-04,1,1.08092699883854947984e-03,1.08092699883854947984e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(36,'2027-01-04T14:48:31+00:00','tictactoe:misere=false','bo','ada',4173761830211583,'4 2 1 9 3 8 5 6 7',2,0,'made_a_line',NULL,NULL,0,NULL,4,5,1,1,2,'- - 555 1078 3241 768 201 238 155',NULL,4,4.15158900068490765988e-03,3.24134999937086831778e-03,3,2.0842689991695806384e-03,1.07785199907084461301e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(37,'2027-01-04T14:48:32+00:00','tictactoe:misere=false','bo','cy',8508310058820186,'4 2 1 9 3 5 6',2,0,'forfeit','illegal_move','{"message": "returned ''5'', which is not a legal move (square 5 is taken; choose another)", "position": "  X | O | X\n ---+---+---\n  X | O | X\n ---+---+---\n  7 | 8 | O", "legal_moves": ["7", "8"], "traceback": "", "output": "", "reproduce": "plyground play random class/cy.py --board tictactoe:misere=false --game-seed 8508310058820186 --from 4,2 --follow 1,9,3,5,6 --memory 1024 --isolate --no-save"}',0,NULL,5,6,0,2,1,'- - 1376 438 268 2237 194',NULL,3,1.83846700019785203039e-03,1.3762910002697026357e-03,2,2.67538799926114734262e-03,2.23706599899742286652e-03,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
INSERT INTO "games" VALUES(38,'2027-01-04T14:48:32+00:00','tictactoe:misere=false','cy','bo',5299044295986792,'4 2 9 1 5 3',2,1,'made_a_line',NULL,NULL,0,NULL,5,6,1,2,1,'- - 2208 211 152 136',NULL,2,2.36044799930823501199e-03,2.20807199912087526172e-03,2,0.000347612998666591,2.11237000257824547588e-04,0,0,NULL,0,NULL,NULL,NULL,NULL,'bundled','','');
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
INSERT INTO "settings" VALUES('tournament','{"flags": {"board": "tictactoe:misere=false", "games": 2, "seed": 3, "opening-plies": 2, "openings": null, "ponder": false, "move-time": 10.0, "clock": null, "grace": 1.0, "startup-time": 60.0, "max-plies": 2000, "adjudicate": null, "memory": null, "isolate": true, "sandbox": false, "forfeit-unreachable": false, "allow-search": true}, "schedule": {"format": "round-robin", "shares_starts": false, "options": {}, "rounds": []}, "scheduled": 20, "plugins": {}, "board_origin": {"kind": "bundled", "name": "", "folder": ""}}');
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
INSERT INTO "totals" VALUES('needy','tictactoe:misere=false',0,12,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('sensible','tictactoe:misere=false',12,0,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('cy','tictactoe:misere=false',2,10,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('random','tictactoe:misere=false',6,4,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('ada','tictactoe:misere=false',7,5,0,0,0,0,0,'bundled','');
INSERT INTO "totals" VALUES('bo','tictactoe:misere=false',11,7,0,0,0,0,0,'bundled','');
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
