"""Real servers on loopback."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

import pytest


def find_program(name):
    """Return the program's path. If it is missing, skip the test, or fail it in CI."""
    if path := shutil.which(name):
        return path
    assert not os.environ.get("CI"), f"{name} is not installed"
    return pytest.skip(f"{name} is not installed")


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class RedisServer:
    def __init__(self):
        self._program, self.port = find_program("redis-server"), find_free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill_process()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen([self._program, *options], stdout=subprocess.DEVNULL)
        while not self._is_listening():
            assert self.process.poll() is None, "redis-server did not start"
            time.sleep(0.02)

    def kill_process(self):
        self.process.kill()
        self.process.wait()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class PostgresServer:
    """A cluster of its own. PostgreSQL refuses to run as root, so root runs it as `postgres`."""

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
        self._pg_ctl, self.port = debian[-1] if debian else find_program("pg_ctl"), find_free_port()
        self._user = "postgres" if os.geteuid() == 0 else None
        self.url = f"postgresql://pizzabot@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        self._directory = tempfile.mkdtemp()
        if self._user:
            shutil.chown(self._directory, self._user)
        self._run_pg_ctl("init", "-o", "--username=pizzabot --auth=trust --encoding=UTF8 --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        with suppress(subprocess.CalledProcessError):  # a test may have stopped it
            self.kill_process()
        shutil.rmtree(self._directory)

    def start(self):
        self._run_pg_ctl(
            "start", "-o", f"-h 127.0.0.1 -p {self.port} -k {self._directory}", "-l", "server.log"
        )

    def kill_process(self):
        self._run_pg_ctl("stop", "--mode=immediate")

    def _run_pg_ctl(self, *arguments):
        command = [self._pg_ctl, "--pgdata", self._directory, *arguments]
        subprocess.run(command, user=self._user, cwd=self._directory, check=True, stdout=subprocess.DEVNULL)

    def enable_tls(self):
        """Restart with a self-signed certificate for 127.0.0.1, and return the certificate's path."""
        subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
        outputs = ["-nodes", "-keyout", "server.key", "-out", "server.crt"]
        command = [find_program("openssl"), "req", "-x509", "-newkey", "rsa:2048", *subject, *outputs]
        subprocess.run(command, user=self._user, cwd=self._directory, check=True, capture_output=True)
        with Path(self._directory, "postgresql.conf").open("a") as configuration:
            configuration.write("ssl = on\n")
        self.kill_process()
        self.start()
        return Path(self._directory, "server.crt")


@asynccontextmanager
async def start_delaying_proxy(target_port, delay_seconds):
    """Yield the port of a loopback proxy that delays every response."""

    async def forward_stream(reader, writer, delay):
        with closing(writer), suppress(ConnectionError):
            while data := await reader.read(1 << 16):
                await asyncio.sleep(delay)
                writer.write(data)

    async def handle_client(client_reader, client_writer):
        reader, writer = await asyncio.open_connection("127.0.0.1", target_port)
        await asyncio.gather(
            forward_stream(client_reader, writer, 0), forward_stream(reader, client_writer, delay_seconds)
        )

    async with await asyncio.start_server(handle_client, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1]
