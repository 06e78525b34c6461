"""Add listing statuses, subscriptions and the board's outbox, which replaces the reminders table."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    # Altered in place: rebuilding the table on SQLite would cascade-delete its reminders.
    op.add_column("food_listings", sa.Column("source_details", sa.JSON))
    op.add_column("food_listings", sa.Column("content_hash", sa.String, nullable=False, server_default=""))
    op.add_column("food_listings", sa.Column("status", sa.String, nullable=False, server_default="active"))
    op.add_column("food_listings", sa.Column("snapshot", sa.JSON))
    op.execute("UPDATE food_listings SET status = 'gone' WHERE ended")
    op.execute("ALTER TABLE food_listings DROP COLUMN ended")
    op.create_table(
        "food_subscriptions",
        sa.Column("server_id", sa.String, primary_key=True),
        sa.Column("user_id", sa.String, primary_key=True),
        sa.Column("preferences", sa.JSON, nullable=False),
    )
    op.create_table(
        "food_deliveries",
        sa.Column("server_id", sa.String, primary_key=True),
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("subject", sa.String, primary_key=True),
        sa.Column("user_id", sa.String, primary_key=True),
        sa.Column("payload", sa.String, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("due_at", sa.DateTime, nullable=False, index=True),
        sa.Column("leased_until", sa.DateTime),
        sa.Column("attempt_count", sa.Integer, nullable=False),
    )
    op.execute(
        "INSERT INTO food_deliveries "
        "(server_id, kind, subject, user_id, payload, state, due_at, attempt_count) "
        "SELECT server_id, 'reminder', listing_id, user_id, '', '', due_at, 0 "
        "FROM food_reminders JOIN food_listings ON food_listings.id = listing_id"
    )
    op.drop_table("food_reminders")
    _hash_ping_subjects()


def _hash_ping_subjects() -> None:
    """A ping's subject was a message id or listing id. It becomes a hash of the channel id and that id."""
    connection = op.get_bind()
    statement = sa.text(
        "UPDATE food_notices SET subject = :new "
        "WHERE server_id = :server_id AND kind = 'ping' AND subject = :old"
    )
    rows = connection.execute(
        sa.text("SELECT server_id, channel_id, message_id, id FROM food_listings")
    ).all()
    for server_id, channel_id, message_id, listing_id in rows:
        old_subject = message_id or listing_id
        new_subject = hashlib.blake2b(ascii((channel_id, old_subject)).encode(), digest_size=8).hexdigest()
        connection.execute(statement, {"server_id": server_id, "old": old_subject, "new": new_subject})
