// The least that sign and guard could be: `node mcp-floor.js sign|guard FOLDER COMMAND...` relays to that command.
// Both parse and write every message. One signs each call. The other checks that, and makes two signed, durable inserts.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";

const require = createRequire(new URL("../package.json", import.meta.url));
const sodium = require("sodium-native");
const [role, folder, program, ...args] = process.argv.slice(2);

const [publicKey, secretKey] = [Buffer.alloc(32), Buffer.alloc(64)];
sodium.crypto_sign_seed_keypair(publicKey, secretKey, Buffer.alloc(32, 1));

function signed(text) {
  const signature = Buffer.allocUnsafe(64);
  sodium.crypto_sign_detached(signature, Buffer.from(text), secretKey);
  return signature.toString("hex");
}

function signer() {
  return { call: ({ params }) => Object.assign(params, { signature: signed(JSON.stringify(params)) }), reply() {} };
}

function guard() {
  const db = new (require("@photostructure/sqlite").DatabaseSync)(join(folder, "floor.db"));
  db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
  db.exec("CREATE TABLE records (seq INTEGER PRIMARY KEY, line TEXT, signature TEXT)");
  const insert = db.prepare("INSERT INTO records (line, signature) VALUES (?, ?)");
  // The driver crashes if a statement is run after its database was collected, so the closure holds both.
  const record = (line) => db.isOpen && insert.run(line, signed(line));
  const running = new Set();
  return {
    call(message) {
      const { signature, ...params } = message.params;
      const text = JSON.stringify(params);
      if (!sodium.crypto_sign_verify_detached(Buffer.from(signature, "hex"), Buffer.from(text), publicKey))
        throw new Error("a call's signature does not verify");
      record(text);
      running.add(message.id);
      message.params = params;
    },
    reply: ({ id, result }) => running.delete(id) && record(JSON.stringify(result)),
  };
}

function relay(input, output, handle) {
  const lines = createInterface({ input }).on("close", () => output.end());
  lines.on("line", (line) => {
    const message = JSON.parse(line);
    handle(message);
    output.write(`${JSON.stringify(message)}\n`);
  });
}

const { call, reply } = { sign: signer, guard }[role]();
const server = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
relay(process.stdin, server.stdin, (message) => message.method === "tools/call" && call(message));
relay(server.stdout, process.stdout, (message) => message.result && reply(message));
