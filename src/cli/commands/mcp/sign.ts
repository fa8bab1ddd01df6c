import { type AnySigner, type Chain, LIMITS, notHolder, openToken, usage, within } from "../../../core/index.js";
import { type CallSigner, SigningProxy } from "../../../guards/mcp/index.js";
import { signInRun } from "../../../guards/sandbox/inside/index.js";
import { type Address, nameOf, watched } from "../../../system/index.js";
import { heldToken } from "../../flags/held-token.js";
import { runFolder } from "../../flags/in-run.js";
import { LISTEN_FLAGS, loadTransports, SERVER_OPERAND, serverOf, UPSTREAM_FLAGS } from "../../flags/mcp.js";
import { renewalHint, watchNearEnd } from "../../flags/renewal.js";
import { SIGNER_FLAGS, signerOf } from "../../flags/signer.js";
import { choice, FILE, text } from "../../flags/values.js";
import { defineCommand } from "../../framework/command.js";
import { type Given, one, setting, toggle } from "../../framework/flag.js";
import { withHints } from "../../io/hints.js";
import { prepareToServe, SERVING_EXITS, serve } from "./shared.js";

async function holderOf(chain: Chain, flags: Given<typeof SIGNER_FLAGS>): Promise<AnySigner | CallSigner> {
  const run = runFolder();
  // The run's id takes one place among the inputs. What does not fit is cited by a later call.
  if (run) return (token, call) => signInRun(run, token, { ...call, inputs: call.inputs?.slice(0, LIMITS.inputs - 1) });
  const signer = await signerOf(flags, chain.leaf.delegate);
  if (signer.did !== chain.leaf.delegate) throw notHolder("invoker", signer.did, chain);
  return signer;
}

async function secretOf({
  listen,
  secretFile,
}: {
  listen?: Address;
  secretFile?: string;
}): Promise<string | undefined> {
  if (!listen && secretFile !== undefined) throw usage("--secret-file needs --listen");
  if (!listen) return undefined;
  if (secretFile !== undefined) return (await loadTransports()).readSecret(secretFile);
  throw usage(
    "--listen needs --secret-file, or whoever reaches the port could sign with this key",
    "make one with (umask 077; openssl rand -hex 32 > mcp.secret), and have clients send Authorization: Bearer SECRET",
  );
}

export const mcpSign = defineCommand({
  name: "mcp sign",
  summary: "Sign each tool call that a client makes",
  details:
    "It hides the tools that the token does not allow, and reads the token again whenever its file changes. It enforces nothing: the server must be a guard, or verify proofs itself.",
  operands: [SERVER_OPERAND],
  flags: {
    ...SIGNER_FLAGS,
    token: one(FILE, "the token to sign under (default: the one that spawn handed down)"),
    audience: setting(one(text("name"), "the guard's name (default: the token's, if it names just one)")),
    proofIn: one(choice("place", ["arguments", "meta"]), "where the proof travels: arguments (the default) or meta"),
    noCite: toggle("do not sign the hashes of earlier results into each call"),
    ...UPSTREAM_FLAGS,
    ...LISTEN_FLAGS,
    secretFile: one(FILE, "required with --listen: the secret that clients must send, as Authorization: Bearer SECRET"),
  },
  examples: [
    {
      does: "call a guard that runs elsewhere",
      line: "mcp sign --key coder --token coder.token --upstream http://127.0.0.1:8700/mcp",
    },
    {
      does: "start the guard and the server too",
      line: "mcp sign --key coder --token coder.token -- trustchain mcp guard --root root -- mcp-server-filesystem /srv",
    },
  ],
  exits: { ...SERVING_EXITS, 1: "the token is not valid, or the key does not hold it" },
  async run(flags, command, out) {
    prepareToServe(flags, out);
    if (flags.token === "-") throw usage("--token must be a file, so that it can be renewed");
    const secret = await secretOf(flags);
    const connect = await serverOf(flags, command);
    const { path, key } = await heldToken(flags.token, flags.key);
    const token = watched(path, (content) => within(nameOf(path), () => openToken(content)));
    const signer = await holderOf(token(), { ...flags, key });
    const { warn } = out;
    watchNearEnd(token, (chain) => renewalHint({}, chain), warn);
    const options = {
      signer,
      token,
      audience: flags.audience,
      placement: flags.proofIn,
      cite: !flags.noCite,
      warn,
      hints: withHints,
    };
    return serve(
      { connect, warn, filter: ({ toolsChanged }) => new SigningProxy(options, toolsChanged) },
      flags,
      out,
      secret,
    );
  },
});
