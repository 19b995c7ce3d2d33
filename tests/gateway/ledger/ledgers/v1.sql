BEGIN TRANSACTION;
CREATE TABLE requests (
            id TEXT PRIMARY KEY, at REAL NOT NULL, window_id TEXT NOT NULL, tool TEXT NOT NULL,
            model TEXT NOT NULL, failed INTEGER NOT NULL, wall_seconds REAL NOT NULL,
            prompt_tokens INTEGER NOT NULL, cached_tokens INTEGER NOT NULL,
            completion_tokens INTEGER NOT NULL, generation_seconds REAL NOT NULL,
            spared_input INTEGER NOT NULL, spared_output INTEGER NOT NULL,
            spent_input INTEGER NOT NULL, spent_output INTEGER NOT NULL);
INSERT INTO "requests" VALUES('0123456789',1798880000.0,'w','read','tiny',0,1.5,30,10,8,0.2,1000,0,50,20);
CREATE TABLE reviews (
            request_id TEXT UNIQUE, at REAL NOT NULL, window_id TEXT NOT NULL, model TEXT NOT NULL,
            had_errors INTEGER NOT NULL, error_count INTEGER NOT NULL, savings_pct REAL NOT NULL,
            spent_input INTEGER NOT NULL, spent_output INTEGER NOT NULL);
INSERT INTO "reviews" VALUES('0123456789',1798880001.0,'w','tiny',1,1,50.0,10,10);
CREATE INDEX requests_by_window ON requests (window_id, at);
COMMIT;
PRAGMA user_version = 1;
