"""The bridge between afterstate and a benchmark. afterstate starts it with the installation's own Python.

main.py thinkingbox             answers requests with ThinkingBox's loader, simulated user and test runner
main.py tau2                    answers requests with the tools, simulated user and evaluator of tau2-bench
main.py server ARGS...          runs `python ARGS...`, an MCP server, for one episode
main.py forks SOCKET ARGS...    imports that server once, then forks a copy for each connection to SOCKET
"""

import sys

if sys.version_info < (3, 10):  # noqa: UP036 - the interpreter is whichever one the user named.
    sys.exit("The bridge needs Python 3.10 or newer, and this is " + sys.version.split()[0])

if __name__ == "__main__":
    role, rest = sys.argv[1], sys.argv[2:]
    if role == "thinkingbox":
        from afterstate_bridge.thinkingbox.main import serve

        serve()
    elif role == "tau2":
        from afterstate_bridge.tau2 import main

        main.serve()
    elif role == "server":
        from afterstate_bridge.thinkingbox.server import run_server

        run_server(rest)
    else:
        from afterstate_bridge.thinkingbox.fork_server import serve_forks

        serve_forks(rest[0], rest[1:])
