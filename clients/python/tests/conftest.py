import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
VAULT = "test/fixtures/vault"

# Ray reads these on import. Without them it reports its usage, and leaves loopback to find the machine's address.
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

pytest.register_assert_rewrite("chat_hosts")


@contextmanager
def serving(*arguments, port=0, env=None):
    command = ["node", "dist/cli/main.js", "serve", *arguments, "--port", str(port), "--log-level", "silent"]
    with subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            server.url = re.search(r"http://\S+", server.stdout.readline()).group()
            yield server
        finally:
            server.kill()


def port_of(server):
    return int(server.url.split(":")[-1])


@pytest.fixture(scope="session")
def url():
    with serving(VAULT, "travel", "test/eval/desk", "examples/levels") as server:
        yield server.url
