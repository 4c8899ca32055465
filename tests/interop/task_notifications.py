"""Checks `notifications/tasks`, which the official suite skips: task_notifications.py URL."""

import json
import sys
from collections.abc import Iterator
from http.client import HTTPConnection, HTTPResponse
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]

VERSION = "2026-07-28"
TASKS = {"extensions": {"io.modelcontextprotocol/tasks": {}}}
SUBSCRIPTION = {"io.modelcontextprotocol/subscriptionId": 7}


def expect(found: object, expected: object) -> None:
    if found != expected:
        raise AssertionError(f"expected {expected!r}, found {found!r}")


def post(method: str, params: Json, capabilities: Json) -> HTTPResponse:
    meta = {
        "io.modelcontextprotocol/protocolVersion": VERSION,
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    }
    headers = {
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "MCP-Protocol-Version": VERSION,
        "Mcp-Method": method,
    }
    if name := params.get("name") or params.get("taskId"):
        headers["Mcp-Name"] = name
    body = {"jsonrpc": "2.0", "id": 7, "method": method, "params": {"_meta": meta, **params}}
    url = urlsplit(sys.argv[1])
    connection = HTTPConnection(url.netloc, timeout=20)
    connection.request("POST", url.path, json.dumps(body), headers)
    return connection.getresponse()


def call(method: str, **params: object) -> Json:
    return json.load(post(method, params, {**TASKS, "elicitation": {}}))["result"]


def events(response: HTTPResponse) -> Iterator[Json]:
    for line in response:
        if line.startswith(b"data:"):
            yield json.loads(line.removeprefix(b"data:"))


def expect_news(stream: Iterator[Json], task: str, status: str) -> None:
    """The next notification says what a poll says."""
    notification, polled = next(stream), call("tasks/get", taskId=task)
    expect((notification["method"], polled["status"]), ("notifications/tasks", status))
    del polled["resultType"]
    expect(notification["params"], {**polled, "_meta": SUBSCRIPTION})


def main() -> None:
    asking, doomed, unwatched = (call("tools/call", name="multi_input")["taskId"] for _ in range(3))
    wanted = {"notifications": {"taskIds": [asking, doomed, "no such task"]}}

    refusal = post("subscriptions/listen", wanted, {})
    error = json.load(refusal)["error"]
    expect((refusal.status, error["code"], error["data"]), (400, -32021, {"requiredCapabilities": TASKS}))

    stream = events(post("subscriptions/listen", wanted, TASKS))
    agreed = next(stream)
    expect(agreed["method"], "notifications/subscriptions/acknowledged")
    expect(sorted(agreed["params"]["notifications"]["taskIds"]), sorted([asking, doomed]))

    call("tasks/cancel", taskId=unwatched)
    for key, status in [("name", "input_required"), ("confirm", "completed")]:
        call("tasks/update", taskId=asking, inputResponses={key: {"action": "decline"}})
        expect_news(stream, asking, status)
    call("tasks/cancel", taskId=doomed)
    expect_news(stream, doomed, "cancelled")


if __name__ == "__main__":
    main()
