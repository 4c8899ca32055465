# Serves http://127.0.0.1:8787/mcp. In this folder:
#
#   rustup target add wasm32-unknown-unknown
#   cargo install wasm-bindgen-cli --version 0.2.131
#   cargo build --release --target wasm32-unknown-unknown
#   wasm-bindgen --target web --out-dir pkg target/wasm32-unknown-unknown/release/mcp_worker.wasm
#   npx workerd serve worker.capnp

using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  sockets = [(name = "http", address = "127.0.0.1:8787", http = (), service = "mcp")],
  services = [(name = "mcp", worker = .worker)],
);

const worker :Workerd.Worker = (
  compatibilityDate = "2026-12-01",
  modules = [
    (name = "worker.js", esModule = embed "worker.js"),
    (name = "pkg/mcp_worker.js", esModule = embed "pkg/mcp_worker.js"),
    (name = "pkg/mcp_worker_bg.wasm", wasm = embed "pkg/mcp_worker_bg.wasm"),
  ],
);
