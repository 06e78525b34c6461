"""The database engine and migrations: SQLite by default, PostgreSQL when `DATABASE_URL` is set."""
