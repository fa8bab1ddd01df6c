import { once } from "node:events";
import { usage } from "../../core/index.js";
import type { ServeOptions } from "../../server/index.js";
import { readText } from "../../system/index.js";
import { readTrust } from "../config/trust.js";
import { withLedger } from "../flags/ledger.js";
import { ADDRESS, BEHIND_TLS_FLAG } from "../flags/mcp.js";
import { FILE, listOf, text } from "../flags/values.js";
import { gateOptionsOf, OWN_GATE_FLAGS, rootsOf } from "../flags/verifier.js";
import { defineCommand, required } from "../framework/command.js";
import { type Given, many, one } from "../framework/flag.js";
import { jsonLine } from "../io/output.js";
import { ledgerJson } from "../views/recorded.js";
import { noticeJson } from "../views/request.js";
import { tokenRequestJson } from "../views/token-request.js";

const FLAGS = {
  listen: one(ADDRESS, "a port on loopback, or HOST:PORT; port 0 picks a free one (required)"),
  tlsCert: one(FILE, "serve HTTPS with this certificate chain, in PEM"),
  tlsKey: one(FILE, "that certificate's key, in PEM"),
  ...BEHIND_TLS_FLAG,
  trustProxy: many<string>(
    listOf(text("address")),
    "take the client's address from this proxy's X-Forwarded-For: an IP address or a range",
  ),
  onRequest: one(
    text("command"),
    "a shell command to run, with the request on stdin, when a call or a request for a token starts to wait for a human",
  ),
  ...OWN_GATE_FLAGS,
};

async function tlsOf({ tlsCert, tlsKey }: Given<typeof FLAGS>): Promise<ServeOptions["tls"]> {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined) throw usage("give both --tls-cert and --tls-key");
  return { cert: await readText(tlsCert), key: await readText(tlsKey) };
}

export const serve = defineCommand({
  name: "serve",
  summary: "Serve the gate, so that agents, people and auditors reach its ledger with --gate",
  details:
    "It prints its URL, and signs every answer with the recorder's key, which clients name with --gate-key. Keys are the only login. On SIGTERM or SIGINT it finishes what it has accepted.",
  flags: FLAGS,
  examples: [
    { does: "serve the home's ledger on loopback", line: "serve --listen 8710 --root root" },
    {
      does: "for a team",
      line: "serve --listen 0.0.0.0:8710 --trust trust.yaml --tls-cert gate.crt --tls-key gate.key --on-request ./to-chat.sh",
    },
  ],
  exits: { 0: "it was told to stop" },
  async run(flags, _operands, out) {
    const listen = required(flags, "listen");
    const tls = await tlsOf(flags);
    await rootsOf(flags);
    const { serveGate } = await import("../../server/index.js");
    return withLedger(flags, async (ledger) => {
      const options = await gateOptionsOf(flags, ledger);
      const { onRequest: command } = flags;
      const served = await serveGate({
        ...options,
        listen,
        tls,
        behindTls: flags.behindTls,
        trustProxy: flags.trustProxy,
        team: readTrust,
        onRequest:
          command === undefined
            ? undefined
            : { command, input: (call) => jsonLine("request" in call ? tokenRequestJson(call) : noticeJson(call)) },
        warn: out.warn,
      });
      const stopped = Promise.race(["SIGTERM", "SIGINT"].map((signal) => once(process, signal)));
      const { publicKey } = options.recorder;
      await out.stream(
        out.json
          ? jsonLine({ ok: true, url: served.url, gate_key: publicKey, ...ledgerJson(ledger) })
          : `${served.url}\n`,
      );
      out.note(`serving the ledger at ${ledger.place}`, `the gate's key is ${publicKey}`);
      await stopped;
      await served.close();
      return 0;
    });
  },
});
