"""Lists and calls tools whose schemas come from Rust types: typed_tools.py MODE VERSION SERVER CASES.

The SDK itself checks each structured result against its tool's output schema.
"""

import asyncio
import json
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise AssertionError(f"{what}: expected {expected!r}, found {found!r}")


async def main(mode: str, version: str, server: str, cases_file: str) -> None:
    cases = json.loads(Path(cases_file).read_text(encoding="utf-8"))
    declared = ["always"] if mode == "legacy" else ["always", "if modern"]

    async with Client(StdioServerParameters(command=server), mode=mode) as client:
        expect("version", client.protocol_version, version)
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        expect("tools", list(tools), [case["tool"] for case in cases] + ["no_object"])

        for case in cases:
            name, output = case["tool"], case["output"]
            has_schema = case["outputSchema"] in declared
            # A legacy revision keeps structured content that is an object, also without its schema.
            is_structured = has_schema or isinstance(output, dict)
            expect(f"{name} has an output schema", tools[name].output_schema is not None, has_schema)
            result = await client.call_tool(name, case["arguments"])
            expect(f"{name}'s text", json.loads(result.content[0].text), output)
            expect(f"{name}'s structure", result.structured_content, output if is_structured else None)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
