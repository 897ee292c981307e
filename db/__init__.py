"""Storage: tables, queries, migrations and backups."""
