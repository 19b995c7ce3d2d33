BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('summary','null');
INSERT INTO "facts" VALUES('identity','{"instruction": "a9889ded00caba37d0460c691f7acaa7", "labels": "7ebb3c7c2a87b1a2f8a7ed729ecb040d", "schema": "941dffce4e4308ceb33e87326003257d", "examples": "7ebb3c7c2a87b1a2f8a7ed729ecb040d", "input": "2cfb7f3dab3d9579a0bc0be2de1ac0dd", "column": "941dffce4e4308ceb33e87326003257d", "model": "3abf2a201e2daf7a52f0bda2a1dea7b7"}');
INSERT INTO "facts" VALUES('order','{"instruction": "Do it.", "input_path": "/in.txt", "output_path": "/out.csv"}');
CREATE TABLE rows (kind TEXT, key BLOB, value TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
INSERT INTO "rows" VALUES('outcome',X'C88D4DF74262143A08E9D190E3BD67F1','{"fields": {"output": "kept"}, "error": null}');
COMMIT;
PRAGMA user_version = 1;
