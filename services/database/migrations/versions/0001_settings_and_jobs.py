"""Server settings, members' opt-outs, and running jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "server_settings",
        sa.Column("server_id", sa.String, primary_key=True),
        sa.Column("settings", sa.JSON, nullable=False),
    )
    op.create_table(
        "opt_outs",
        sa.Column("user_id", sa.String, primary_key=True),
        sa.Column("listener", sa.String, primary_key=True),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("exclusive", sa.String, unique=True),
        sa.Column("done", sa.Float, nullable=False),
        sa.Column("step", sa.String, nullable=False),
        sa.Column("cancelled", sa.Boolean, nullable=False),
        sa.Column("seen_at", sa.DateTime, nullable=False),
    )
