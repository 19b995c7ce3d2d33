"""The ledger's format."""

MIGRATIONS = (
    (
        """CREATE TABLE requests (
            id TEXT PRIMARY KEY, at REAL NOT NULL, window_id TEXT NOT NULL, tool TEXT NOT NULL,
            model TEXT NOT NULL, failed INTEGER NOT NULL, wall_seconds REAL NOT NULL,
            prompt_tokens INTEGER NOT NULL, cached_tokens INTEGER NOT NULL,
            completion_tokens INTEGER NOT NULL, generation_seconds REAL NOT NULL,
            spared_input INTEGER NOT NULL, spared_output INTEGER NOT NULL,
            spent_input INTEGER NOT NULL, spent_output INTEGER NOT NULL)""",
        "CREATE INDEX requests_by_window ON requests (window_id, at)",
        """CREATE TABLE reviews (
            request_id TEXT UNIQUE, at REAL NOT NULL, window_id TEXT NOT NULL, model TEXT NOT NULL,
            had_errors INTEGER NOT NULL, error_count INTEGER NOT NULL, savings_pct REAL NOT NULL,
            spent_input INTEGER NOT NULL, spent_output INTEGER NOT NULL)""",
    ),
    (
        "ALTER TABLE requests ADD COLUMN asker TEXT NOT NULL DEFAULT 'unknown'",
        # Measured, as the two spent columns are. The two spared columns are estimates.
        "ALTER TABLE requests ADD COLUMN replaced INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE requests ADD COLUMN job TEXT",
        "ALTER TABLE requests ADD COLUMN command TEXT",
        "ALTER TABLE requests ADD COLUMN remark TEXT NOT NULL DEFAULT ''",
        "CREATE INDEX requests_by_job ON requests (job) WHERE job IS NOT NULL",
        "CREATE INDEX requests_by_command ON requests (command, at) WHERE command IS NOT NULL",
    ),
)
