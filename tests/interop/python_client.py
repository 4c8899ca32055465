"""Drives the example server with the Python SDK: python_client.py MODE VERSION SERVER."""

import asyncio
import sys

from mcp import Client, MCPError, StdioServerParameters
from mcp.client import ClientRequestContext
from mcp.types import (
    INVALID_PARAMS,
    CallToolResult,
    ElicitRequestParams,
    ElicitResult,
    TextContent,
)


def expect(found: object, expected: object) -> None:
    if found != expected:
        raise AssertionError(f"expected {expected!r}, found {found!r}")


def texts(result: CallToolResult) -> list[str]:
    return [block.text for block in result.content if isinstance(block, TextContent)]


async def error_code(client: Client, tool: str) -> int | None:
    try:
        await client.call_tool(tool, {})
    except MCPError as error:
        return error.code
    return None


async def main(mode: str, version: str, server: str) -> None:
    questions: list[str] = []

    async def answer(_: ClientRequestContext, form: ElicitRequestParams) -> ElicitResult:
        questions.append(form.message)
        return ElicitResult(action="accept", content={"name": "Zoë"})

    command = StdioServerParameters(command=server)
    async with Client(command, mode=mode, elicitation_callback=answer) as client:
        expect(client.protocol_version, version)
        expect(client.server_info and client.server_info.name, "example-server")

        listing = await client.list_tools()
        expect([tool.name for tool in listing.tools], ["add", "greet"])
        expect(listing.tools[0].input_schema["required"], ["a", "b"])

        total = await client.call_tool("add", {"a": 40, "b": 2})
        expect(total.structured_content, {"sum": 42})
        mistake = await client.call_tool("add", {"a": "forty", "b": 2})
        expect(mistake.is_error, True)
        expect(await error_code(client, "subtract"), INVALID_PARAMS)

        expect(texts(await client.call_tool("greet", {})), ["Hello, Zoë!"])
        expect(questions, ["What is your name?"])


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
