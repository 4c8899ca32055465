// Drives the example server with the TypeScript SDK: typescript_client.mjs MODE VERSION SERVER...
// MODE is `v1` for the legacy package, or else a negotiation mode of the current one.

import assert from "node:assert/strict";

import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import * as v1 from "@modelcontextprotocol/sdk/client/index.js";
import * as v1Stdio from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [mode, version, command, ...args] = process.argv.slice(2);
const identity = { name: "typescript-client", version: "1.0.0" };
const capabilities = { elicitation: { form: {} } };

/** @type {string[]} */
const questions = [];

/** @param {{ params: { message: string } }} request */
function answer(request) {
  questions.push(request.params.message);
  return { action: "accept", content: { name: "Zoë" } };
}

async function connectV1() {
  const client = new v1.Client(identity, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, answer);
  const transport = new v1Stdio.StdioClientTransport({ command, args });
  let agreed = "";
  // This package tells only its transport which version was agreed.
  transport.setProtocolVersion = (/** @type {string} */ chosen) => (agreed = chosen);
  await client.connect(transport);
  return { client, agreed };
}

async function connectV2() {
  const client = new v2.Client(identity, { capabilities, versionNegotiation: { mode } });
  client.setRequestHandler("elicitation/create", answer);
  await client.connect(new v2Stdio.StdioClientTransport({ command, args }));
  return { client, agreed: client.getNegotiatedProtocolVersion() };
}

const { client, agreed } = await (mode === "v1" ? connectV1() : connectV2());
try {
  assert.equal(agreed, version);
  assert.equal(client.getServerVersion()?.name, "example-server");

  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name), ["add", "greet"]);
  assert.deepEqual(tools[0].inputSchema.required, ["a", "b"]);

  const total = await client.callTool({ name: "add", arguments: { a: 40, b: 2 } });
  assert.deepEqual(total.structuredContent, { sum: 42 });
  const mistake = await client.callTool({ name: "add", arguments: { a: "forty", b: 2 } });
  assert.equal(mistake.isError, true);
  await assert.rejects(client.callTool({ name: "subtract" }), { code: -32602 });

  const greeting = await client.callTool({ name: "greet" });
  assert.deepEqual(greeting.content, [{ type: "text", text: "Hello, Zoë!" }]);
  assert.deepEqual(questions, ["What is your name?"]);
} finally {
  await client.close();
}
