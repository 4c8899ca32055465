// Books a table with the legacy TypeScript SDK's client: typescript_guest.mjs SERVER [ARGUMENT...].

import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [command, ...args] = process.argv.slice(2);
const capabilities = { elicitation: { form: {} } };
const client = new Client({ name: "guest", version: "1.0.0" }, { capabilities });

/** @type {string[]} */
const questions = [];
client.setRequestHandler(ElicitRequestSchema, (request) => {
  questions.push(request.params.message);
  return { action: "accept", content: { guests: 4 } };
});

await client.connect(new StdioClientTransport({ command, args }));
try {
  assert.equal(client.getServerVersion()?.name, "restaurant");
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name), ["book"]);
  const booking = await client.callTool({ name: "book", arguments: { day: "Friday" } });
  assert.deepEqual(booking.structuredContent, { day: "Friday", guests: 4 });
  assert.deepEqual(questions, ["How many guests on Friday?"]);
} finally {
  await client.close();
}
