// Takes steps with the TypeScript SDK over Streamable HTTP: http_client.mjs MODE VERSION URL STEP...
// MODE is `v1` for the legacy package, or else a negotiation mode of the current one.
// In place of the URL, the path of a program starts that on stdio. http_client.py has the same steps.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import * as v1 from "@modelcontextprotocol/sdk/client/index.js";
import * as v1Stdio from "@modelcontextprotocol/sdk/client/stdio.js";
import * as v1Http from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as v1Types from "@modelcontextprotocol/sdk/types.js";

const [mode, version, url, ...wanted] = process.argv.slice(2);
const identity = { name: "typescript-client", version: "1.0.0" };
const capabilities = { elicitation: { form: {} } };

// Some platforms add such a header, which is not ASCII.
const requestInit = { headers: { "x-city": "Zürich" } };

let changes = 0;
const noteChange = () => void changes++;
const answer = () => ({ action: "accept", content: { name: "Zoë" } });

function transportOf(http, stdio) {
  return url.startsWith("http")
    ? new http.StreamableHTTPClientTransport(new URL(url), { requestInit })
    : new stdio.StdioClientTransport({ command: url });
}

async function connectV1() {
  const client = new v1.Client(identity, { capabilities });
  client.setRequestHandler(v1Types.ElicitRequestSchema, answer);
  client.setNotificationHandler(v1Types.ToolListChangedNotificationSchema, noteChange);
  const transport = transportOf(v1Http, v1Stdio);
  // This package tells only its transport which version was agreed.
  transport.setProtocolVersion ??= (chosen) => (transport.protocolVersion = chosen);
  await client.connect(transport);
  return { client, agreed: transport.protocolVersion };
}

async function connectV2() {
  const client = new v2.Client(identity, { capabilities, versionNegotiation: { mode } });
  client.setRequestHandler("elicitation/create", answer);
  client.setNotificationHandler("notifications/tools/list_changed", noteChange);
  await client.connect(transportOf(v2, v2Stdio));
  return { client, agreed: client.getNegotiatedProtocolVersion() };
}

const { client, agreed } = await (mode === "v1" ? connectV1() : connectV2());

/** Gives the text of the result. */
async function call(name, args = {}, options = {}) {
  const rest = mode === "v1" ? [undefined, options] : [options];
  const { content } = await client.callTool({ name, arguments: args }, ...rest);
  return content[0].text;
}

const toolNames = async () => (await client.listTools()).tools.map((tool) => tool.name);

const steps = {
  async greet() {
    assert.deepEqual(await toolNames(), ["greet"]);
    assert.equal(await call("greet", { name: "Zoë" }), "Hello, Zoë!");
    // Its body comes in many chunks.
    const long = "ë".repeat(100_000);
    assert.ok((await call("greet", { name: long })) === `Hello, ${long}!`);
    assert.equal((await client.callTool({ name: "greet", arguments: { name: 7 } })).isError, true);
    await assert.rejects(call("wave"), { code: -32602 });
  },

  async tools() {
    assert.ok((await toolNames()).includes("test_header_routing"));
    assert.equal(await call("test_header_routing", { region: "north" }), "Routed to north.");
  },

  async progress() {
    let reported = NaN;
    const onprogress = () => (reported = performance.now());
    assert.equal(await call("test_slow_tool", {}, { onprogress }), "Done at last.");
    const lead = performance.now() - reported;
    assert.ok(lead > 250, `progress came ${lead} ms before the result, and the tool took 1000`);
  },

  async form() {
    assert.equal(await call("test_input_required_result_elicitation"), "Hello, Zoë!");
  },

  async change() {
    const subscription = mode === "auto" ? await client.listen({ toolsListChanged: true }) : null;
    const before = changes;
    // A replica tells only its own listeners, and a modern call may reach the other.
    for (let tries = 0; changes === before; tries++) {
      assert.ok(tries < 50, "no change was announced");
      await call("test_trigger_tool_change");
      await sleep(100);
    }
    await subscription?.close();
  },

  /** Says so, and waits for the end of its input. */
  async pause() {
    console.log("paused");
    await text(process.stdin);
  },

  /** Says when its call is in flight. */
  async slow() {
    const onprogress = () => console.log("in flight");
    assert.equal(await call("test_slow_tool", {}, { onprogress }), "Done at last.");
  },
};

try {
  assert.equal(agreed, version);
  for (const step of wanted) await steps[step]();
} finally {
  await client.close();
}
