"""Alembic's entry point. `db.schema` supplies the connection, inside its own transaction."""

from alembic import context

from db.models import Base

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Base.metadata, render_as_batch=True
)
context.run_migrations()
