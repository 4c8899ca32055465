"""Finds and reads the example's view with the Python SDK: python_view_client.py MODE VERSION SERVER."""

import asyncio
import sys

from mcp import Client, StdioServerParameters
from mcp.client import advertise
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID

from python_client import expect


async def main(mode: str, version: str, server: str) -> None:
    command = StdioServerParameters(command=server)
    views = advertise(EXTENSION_ID, {"mimeTypes": [APP_MIME_TYPE]})
    async with Client(command, mode=mode, extensions=[views]) as client:
        expect(client.protocol_version, version)
        [tool] = (await client.list_tools()).tools
        uri = (tool.meta or {})["ui"]["resourceUri"]

        policy = {"ui": {"prefersBorder": True}}
        [listed] = (await client.list_resources()).resources
        expect((str(listed.uri), listed.mime_type, listed.meta), (uri, APP_MIME_TYPE, policy))
        [view] = (await client.read_resource(uri)).contents
        expect((str(view.uri), view.mime_type, view.meta), (uri, APP_MIME_TYPE, policy))
        expect(getattr(view, "text", "").splitlines()[0], "<!DOCTYPE html>")

        result = await client.call_tool(tool.name, {})
        expect(list(result.structured_content), ["seconds"])

    async with Client(command, mode=mode) as client:
        [tool] = (await client.list_tools()).tools
        expect(tool.meta, None)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
