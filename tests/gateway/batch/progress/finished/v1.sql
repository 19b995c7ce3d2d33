BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('identity','{"instruction": "a9889ded00caba37d0460c691f7acaa7", "labels": "7ebb3c7c2a87b1a2f8a7ed729ecb040d", "schema": "941dffce4e4308ceb33e87326003257d", "examples": "7ebb3c7c2a87b1a2f8a7ed729ecb040d", "input": "2cfb7f3dab3d9579a0bc0be2de1ac0dd", "column": "941dffce4e4308ceb33e87326003257d", "model": "3abf2a201e2daf7a52f0bda2a1dea7b7"}');
INSERT INTO "facts" VALUES('order','{"instruction": "Do it.", "input_path": "/in.txt", "output_path": "/out.csv", "labels": null, "schema": null, "column": null, "examples": null, "model": "a", "restart": false, "header_row": null}');
INSERT INTO "facts" VALUES('digests','["537d67d5b3b2bd07cc465c0db74e79d30ebfdd301a36cf5cacc70c9c3274f417"]');
INSERT INTO "facts" VALUES('summary','{"output": "out.csv", "model": "a", "total": 2, "done": 2, "failed": 0, "finished": true, "seconds": 1.19, "rows_per_second": 1.7, "labels": {}, "least_confident": [], "failures": [], "formulas_guarded": 0, "notes": [], "command": null}');
CREATE TABLE rows (kind TEXT, key BLOB, value TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
COMMIT;
PRAGMA user_version = 1;
