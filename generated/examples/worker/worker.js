// Hands each request for /mcp to src/lib.rs.

import { Exchange, initSync } from "./pkg/mcp_worker.js";
import module from "./pkg/mcp_worker_bg.wasm";

initSync({ module });

export default {
  async fetch(request) {
    if (new URL(request.url).pathname !== "/mcp") return new Response(null, { status: 404 });
    const random = crypto.getRandomValues(new Uint8Array(32));
    const exchange = new Exchange(request.method, request.url, [...request.headers], random);
    try {
      for await (const chunk of request.body ?? []) if (!exchange.push(chunk)) break;
    } catch (error) {
      // The body broke off, and only `finish` would free the Rust side.
      exchange.free();
      throw error;
    }
    const [status, headers, body] = exchange.finish(Date.now());
    return new Response(body || null, { status, headers });
  },
};
