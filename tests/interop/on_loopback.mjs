// For `node --import`: makes a server that would listen on every interface take a free port on
// loopback, and print that port as its only output.

import { Server } from "node:net";

console.log = console.error;

const listen = Server.prototype.listen;
Server.prototype.listen = function (...options) {
  this.once("listening", () => process.stdout.write(`${this.address().port}\n`));
  return listen.call(this, 0, "127.0.0.1", ...options.filter((it) => typeof it === "function"));
};
