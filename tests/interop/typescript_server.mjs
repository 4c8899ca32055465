// A legacy TypeScript SDK server whose one tool pings the client and then shows it a form.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const restaurant = new McpServer({ name: "restaurant", version: "1.0.0" });

restaurant.registerTool("book", { description: "Books a table." }, async () => {
  await restaurant.server.ping();
  const { content } = await restaurant.server.elicitInput({
    message: "How many guests?",
    requestedSchema: { type: "object", properties: { guests: { type: "integer" } } },
  });
  return { content: [{ type: "text", text: `A table for ${content?.guests}.` }] };
});

await restaurant.connect(new StdioServerTransport());
