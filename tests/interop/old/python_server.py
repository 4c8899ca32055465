"""A server on a Python SDK that dies of a method that it does not know.

With `sse PORT`, it listens on loopback.
"""

import sys

from mcp.server.fastmcp import FastMCP

server = FastMCP("abacus")


@server.tool()
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


if __name__ == "__main__":
    if len(sys.argv) == 3:
        server.settings.host, server.settings.port = "127.0.0.1", int(sys.argv[2])
        server.run("sse")
    else:
        server.run()
