"""A Python SDK server whose one tool needs an input-required round."""

from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import Elicit, Resolve
from pydantic import BaseModel


class Party(BaseModel):
    guests: int


class Booking(BaseModel):
    day: str
    guests: int


async def ask_party(day: str) -> Elicit[Party]:
    return Elicit(f"How many guests on {day}?", Party)


server = MCPServer("restaurant")


@server.tool()
async def book(day: str, party: Annotated[Party, Resolve(ask_party)]) -> Booking:
    """Books a table."""
    return Booking(day=day, guests=party.guests)


if __name__ == "__main__":
    server.run()
