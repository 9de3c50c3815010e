"""The `afterstate` command. It runs the bundled Node command line with the same arguments."""

import os
import subprocess
import sys

from .errors import AfterstateError
from .node import find_server

_EXIT_BAD_INPUT = 2


def main() -> int:
    try:
        command = [*find_server(), *sys.argv[1:]]
    except AfterstateError as error:
        print(f"afterstate: {error.message}", file=sys.stderr)
        return _EXIT_BAD_INPUT
    # Replacing this process lets signals reach the server directly. Windows can't do that.
    if os.name == "nt":
        return subprocess.call(command)
    os.execv(command[0], command)


if __name__ == "__main__":
    sys.exit(main())
