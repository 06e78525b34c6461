"""The fake server's gateway: identifying, resuming, and a session for each shard."""

import asyncio
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.fakes.discord.fixtures import APPLICATION, BOT, GUILD, GUILD_ID, generate_snowflake


@dataclass
class Session:
    socket: web.WebSocketResponse
    intents: int
    shard: list
    id: str = field(default_factory=generate_snowflake)
    events: list = field(default_factory=list)

    def has_guild(self, guild_id):
        number, count = self.shard
        return (int(guild_id or 0) >> 22) % count == number

    async def dispatch_event(self, name, data):
        """While the connection is down, the event waits for a resume."""
        self.events.append({"op": 0, "t": name, "s": len(self.events) + 1, "d": data})
        if not self.socket.closed:
            await self.socket.send_json(self.events[-1])


class Gateway:
    def __init__(self):
        self.url = ""
        self.sessions = {}  # by shard number
        self.identifies = self.resumes = 0

    def find_session(self, guild_id):
        return next((session for session in self.sessions.values() if session.has_guild(guild_id)), None)

    async def drop_connections(self, code=4000):
        """Close every connection. With this code a client may resume."""
        for session in self.sessions.values():
            await session.socket.close(code=code)

    async def handle_socket(self, request):
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        async for frame in socket:
            match frame.json() if frame.type is WSMsgType.TEXT else None:
                case {"op": 1}:
                    # discord.py notes its send time late, and takes an instant ack for a very slow one.
                    await asyncio.sleep(0.02)
                    await socket.send_json({"op": 11})
                case {"op": 2, "d": identify}:
                    await self._identify_session(
                        Session(socket, identify["intents"], identify.get("shard", [0, 1]))
                    )
                case {"op": 6, "d": resume}:
                    await self._resume_session(socket, resume["session_id"], resume["seq"])
        return socket

    async def _identify_session(self, session):
        guilds = [GUILD] * session.has_guild(GUILD_ID)
        ready = {"v": 10, "user": BOT.user, "application": APPLICATION, "resume_gateway_url": self.url}
        listed = [{"id": guild["id"], "unavailable": True} for guild in guilds]
        await session.dispatch_event(
            "READY", ready | {"session_id": session.id, "shard": session.shard, "guilds": listed}
        )
        for guild in guilds:
            await session.dispatch_event("GUILD_CREATE", guild)
        self.sessions[session.shard[0]] = session
        self.identifies += 1

    async def _resume_session(self, socket, session_id, sequence_number):
        session = next((session for session in self.sessions.values() if session.id == session_id), None)
        if session is None:
            await socket.send_json({"op": 9, "d": False})
            return
        session.socket = socket
        for event in session.events[sequence_number:]:
            await socket.send_json(event)
        await session.dispatch_event("RESUMED", {})
        self.resumes += 1
