"""Alembic's entry point. The caller supplies the connection and owns its transaction."""

from alembic import context

from adsopt.store.tables import FORMAT_TABLE, OWN_TABLES

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=OWN_TABLES,
    version_table=FORMAT_TABLE,
)
context.run_migrations()
