"""The `afterstate` command, which is the server's own."""

import os
import subprocess
import sys

from .errors import AfterstateError
from .node import find_server

_WRONG_INPUT = 2


def main() -> int:
    try:
        command = [*find_server(), *sys.argv[1:]]
    except AfterstateError as error:
        print(f"afterstate: {error.message}", file=sys.stderr)
        return _WRONG_INPUT
    # Windows can't replace a process. Elsewhere that lets signals reach the server.
    if os.name == "nt":
        return subprocess.call(command)
    os.execv(command[0], command)


if __name__ == "__main__":
    sys.exit(main())
