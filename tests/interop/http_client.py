"""Takes steps with the Python SDK over Streamable HTTP: http_client.py MODE VERSION URL STEP...

In place of the URL, the path of a program starts that on stdio. http_client.mjs has the same steps.
"""

import asyncio
import math
import sys
import time
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import INVALID_PARAMS, ElicitResult, ToolListChangedNotification

from python_client import error_code, expect, texts


class Steps:
    def __init__(self, mode: str, url: str) -> None:
        self.mode = mode
        self.changed = asyncio.Event()
        server = url if url.startswith("http") else StdioServerParameters(command=url)
        self.client = Client(
            server, mode=mode, elicitation_callback=self.answer, message_handler=self.note
        )

    async def answer(self, *_: object) -> ElicitResult:
        return ElicitResult(action="accept", content={"name": "Zoë"})

    async def note(self, message: object) -> None:
        if isinstance(message, ToolListChangedNotification):
            self.changed.set()

    async def call(self, tool: str, arguments: dict[str, Any], **options: Any) -> str:
        return texts(await self.client.call_tool(tool, arguments, **options))[0]

    async def tool_names(self) -> list[str]:
        return [tool.name for tool in (await self.client.list_tools()).tools]

    async def greet(self) -> None:
        expect(await self.tool_names(), ["greet"])
        expect(await self.call("greet", {"name": "Zoë"}), "Hello, Zoë!")
        # Its body comes in many chunks.
        long = "ë" * 100_000
        expect(await self.call("greet", {"name": long}) == f"Hello, {long}!", True)
        expect((await self.client.call_tool("greet", {"name": 7})).is_error, True)
        expect(await error_code(self.client, "wave"), INVALID_PARAMS)

    async def tools(self) -> None:
        expect("test_header_routing" in await self.tool_names(), True)
        expect(await self.call("test_header_routing", {"region": "north"}), "Routed to north.")

    async def progress(self) -> None:
        reported = math.nan

        async def report(*_: object) -> None:
            nonlocal reported
            reported = time.monotonic()

        expect(await self.call("test_slow_tool", {}, progress_callback=report), "Done at last.")
        lead = time.monotonic() - reported
        assert lead > 0.25, f"progress came {lead} s before the result, and the tool took 1"

    async def form(self) -> None:
        expect(await self.call("test_input_required_result_elicitation", {}), "Hello, Zoë!")

    async def change(self) -> None:
        if self.mode == "legacy":
            return await self.change_until_told()
        async with self.client.listen(tools_list_changed=True):
            await self.change_until_told()

    async def change_until_told(self) -> None:
        """A replica tells only its own listeners, and a modern call may reach the other."""
        self.changed.clear()
        for _ in range(50):
            await self.call("test_trigger_tool_change", {})
            await asyncio.sleep(0.1)
            if self.changed.is_set():
                return
        raise AssertionError("no change was announced")

    async def pause(self) -> None:
        """Says so, and waits for the end of its input."""
        print("paused", flush=True)
        await asyncio.to_thread(sys.stdin.read)

    async def slow(self) -> None:
        """Says when its call is in flight."""

        async def report(*_: object) -> None:
            print("in flight", flush=True)

        # Else the SDK lists them after the call, for the tool's schema, when the server is gone.
        await self.tool_names()
        expect(await self.call("test_slow_tool", {}, progress_callback=report), "Done at last.")


async def main(mode: str, version: str, url: str, *wanted: str) -> None:
    steps = Steps(mode, url)
    async with steps.client:
        expect(steps.client.protocol_version, version)
        for step in wanted:
            await getattr(steps, step)()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
