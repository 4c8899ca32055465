"""Books a table with the Python SDK's modern client: python_guest.py SERVER [ARGUMENT...]."""

import asyncio
import sys

from mcp import Client, StdioServerParameters
from mcp.client import ClientRequestContext
from mcp.types import ElicitRequestParams, ElicitResult

from python_client import expect, texts


async def main(command: str, *arguments: str) -> None:
    questions: list[str] = []

    async def answer(_: ClientRequestContext, form: ElicitRequestParams) -> ElicitResult:
        questions.append(form.message)
        return ElicitResult(action="accept", content={"guests": 4})

    server = StdioServerParameters(command=command, args=list(arguments))
    async with Client(server, mode="auto", elicitation_callback=answer) as client:
        expect(client.protocol_version, "2026-07-28")
        expect(client.server_info and client.server_info.name, "restaurant")
        expect([tool.name for tool in (await client.list_tools()).tools], ["book"])
        expect(texts(await client.call_tool("book", {})), ["A table for 4."])
        expect(questions, ["How many guests?"])


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
