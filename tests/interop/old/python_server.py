"""A server on a Python SDK that dies of a method that it does not know."""

from mcp.server.fastmcp import FastMCP

server = FastMCP("abacus")


@server.tool()
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


if __name__ == "__main__":
    server.run()
