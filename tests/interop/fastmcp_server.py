"""A FastMCP server with one tool on each page, and a task that shows a form.

With the argument `endless`, every page has the same cursor. With `http PORT` or `sse PORT`, it
listens on loopback.
"""

import sys
from datetime import timedelta

import fastmcp
from fastmcp import Context, FastMCP
from fastmcp.utilities.tasks import TaskConfig
from fastmcp_tasks import TasksExtension
from mcp_types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult

FORM = {
    "type": "object",
    "properties": {"guests": {"type": "integer"}},
    "required": ["guests"],
}


class Endless(FastMCP):
    async def _on_list_tools(self, ctx, params):
        page = await super()._on_list_tools(ctx, None)
        return page.model_copy(update={"next_cursor": "again"})


fastmcp.settings.check_for_updates = "off"
server = (Endless if "endless" in sys.argv else FastMCP)("kitchen", list_page_size=1)
server.add_extension(TasksExtension())


@server.tool
def menu() -> str:
    """Says what there is."""
    return "soup"


@server.tool(task=TaskConfig(mode="required", poll_interval=timedelta(milliseconds=100)))
async def cook(dish: str, ctx: Context) -> str | InputRequiredResult:
    """Cooks in the background, once it knows for how many."""
    answer = (ctx.input_responses or {}).get("party")
    if answer is None:
        form = ElicitRequestFormParams(message="For how many?", requested_schema=FORM)
        return InputRequiredResult(input_requests={"party": ElicitRequest(params=form)})
    return f"{dish} for {answer.content['guests']}"


if __name__ == "__main__":
    if len(sys.argv) == 3:
        server.run(sys.argv[1], show_banner=False, host="127.0.0.1", port=int(sys.argv[2]))
    else:
        server.run(show_banner=False)
