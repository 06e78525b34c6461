"""The free-food board."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "food_listings",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("server_id", sa.String, nullable=False),
        sa.Column("channel_id", sa.String, nullable=False),
        sa.Column("home_id", sa.String, nullable=False),
        sa.Column("message_id", sa.String, nullable=False),
        sa.Column("link", sa.String, nullable=False),
        sa.Column("poster_id", sa.String, nullable=False),
        sa.Column("adder_id", sa.String, nullable=False),
        sa.Column("public", sa.Boolean, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Column("reading", sa.String, nullable=False),
        sa.Column("ended", sa.Boolean, nullable=False),
        sa.Column("scheduled_id", sa.String),
        sa.Column("listed_at", sa.DateTime, nullable=False),
        sa.Column("ends_at", sa.DateTime, nullable=False, index=True),
        sa.UniqueConstraint("server_id", "message_id", "channel_id", "reading", name="uq_food_listings_once"),
    )
    op.create_table(
        "food_reminders",
        sa.Column(
            "listing_id", sa.String, sa.ForeignKey("food_listings.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("user_id", sa.String, primary_key=True),
        sa.Column("platform", sa.String, nullable=False),
        sa.Column("due_at", sa.DateTime, nullable=False, index=True),
    )
    op.create_table(
        "food_notices",
        sa.Column("server_id", sa.String, primary_key=True),
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("subject", sa.String, primary_key=True),
        sa.Column("sent_at", sa.DateTime, nullable=False),
        sa.Column("kept_until", sa.DateTime, nullable=False),
    )
    op.create_table(
        "food_links",
        sa.Column("server_id", sa.String, primary_key=True),
        sa.Column("server_name", sa.String, nullable=False),
        sa.Column("token", sa.String, nullable=False, unique=True),
    )
