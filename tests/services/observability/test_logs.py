import subprocess
import sys


def test_log_omits_exception_messages_and_library_debug_output():
    script = """
import logging, sys
from services.observability.logs import configure_logging
configure_logging("DEBUG")
try:
    int(sys.argv[1])
except ValueError:
    logging.getLogger("handlers").exception("It failed")
logging.getLogger("discord.gateway").debug(sys.argv[1])
"""
    log = subprocess.run([sys.executable, "-c", script, "my secret"], capture_output=True, text=True).stderr
    assert "It failed" in log
    assert "ValueError" in log
    assert "my secret" not in log
