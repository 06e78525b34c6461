"""Stores the secret tokens of published boards."""

import secrets
from dataclasses import dataclass

from sqlalchemy import Column, String, Table, select
from sqlalchemy.ext.asyncio import AsyncConnection

from services.database.engine import build_upsert
from services.database.tables import metadata

table = Table(
    "food_links",
    metadata,
    Column("server_id", String, primary_key=True),
    Column("server_name", String, nullable=False),
    Column("token", String, nullable=False, unique=True),
)


@dataclass(frozen=True)
class PublishedBoard:
    """A server whose public listings are served at `/board/<token>`."""

    server_id: str
    server_name: str
    token: str


async def upsert_link(connection: AsyncConnection, server_id: str, server_name: str) -> str:
    """Return the server's token, creating one if it has none."""
    statement = (
        build_upsert(connection, table)
        .values(server_id=server_id, server_name=server_name, token=secrets.token_urlsafe(24))
        .on_conflict_do_update(index_elements=["server_id"], set_={"server_name": server_name})
    )
    return str(await connection.scalar(statement.returning(table.c.token)))


async def find_links(connection: AsyncConnection, **columns: str) -> list[PublishedBoard]:
    """Return the published boards with these column values."""
    return [PublishedBoard(*row) for row in await connection.execute(select(table).filter_by(**columns))]
