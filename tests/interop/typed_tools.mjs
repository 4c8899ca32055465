// Lists and calls tools whose schemas come from Rust types, and has Ajv judge each schema:
// typed_tools.mjs MODE VERSION SERVER CASES. MODE is as for typescript_client.mjs.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import * as v1 from "@modelcontextprotocol/sdk/client/index.js";
import * as v1Stdio from "@modelcontextprotocol/sdk/client/stdio.js";
import Ajv2020 from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const [mode, version, command, casesFile] = process.argv.slice(2);
const cases = JSON.parse(readFileSync(casesFile, "utf8"));
const identity = { name: "typed-tools-client", version: "1.0.0" };
const declared = mode === "auto" ? ["always", "if modern"] : ["always"];

// By name, as the package also knows OpenAPI's `int32`, `float` and the like.
const STANDARD_FORMATS = [
  "date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "json-pointer", "regex",
  "relative-json-pointer", "time", "uri", "uri-reference", "uri-template", "uuid",
];

/** @param {object} schema */
function compile(schema) {
  const ajv = new Ajv2020({ strict: true });
  addFormats(ajv, STANDARD_FORMATS);
  return ajv.addKeyword("x-mcp-header").compile(schema);
}

assert.throws(() => compile({ type: "integer", format: "int32" }), /unknown format/);
assert.throws(() => compile({ properties: {} }), /strict mode/);

async function connect() {
  if (mode === "v1") {
    const client = new v1.Client(identity);
    await client.connect(new v1Stdio.StdioClientTransport({ command }));
    return client;
  }
  const client = new v2.Client(identity, { versionNegotiation: { mode } });
  await client.connect(new v2Stdio.StdioClientTransport({ command }));
  assert.equal(client.getNegotiatedProtocolVersion(), version);
  return client;
}

const client = await connect();
try {
  const tools = new Map((await client.listTools()).tools.map((tool) => [tool.name, tool]));
  assert.deepEqual([...tools.keys()], [...cases.map((each) => each.tool), "no_object"]);
  assert.equal(compile(tools.get("no_object").inputSchema)({}), false);

  for (const each of cases) {
    const { inputSchema, outputSchema } = tools.get(each.tool);
    const hasSchema = declared.includes(each.outputSchema);
    // A legacy revision keeps structured content that is an object, also without its schema.
    const isStructured = hasSchema || each.output?.constructor === Object;
    assert.ok(compile(inputSchema)(each.arguments), `${each.tool}'s arguments fit`);
    assert.equal(outputSchema !== undefined, hasSchema, `${each.tool} has an output schema`);
    assert.ok(!hasSchema || compile(outputSchema)(each.output), `${each.tool}'s output fits`);

    const result = await client.callTool({ name: each.tool, arguments: each.arguments });
    assert.deepEqual(JSON.parse(result.content[0].text), each.output);
    assert.deepEqual(result.structuredContent, isStructured ? each.output : undefined);
  }
} finally {
  await client.close();
}
