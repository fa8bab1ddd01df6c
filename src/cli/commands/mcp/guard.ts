import { usage } from "../../../core/index.js";
import { type Connect, Guard, MODE_WORDS } from "../../../guards/mcp/index.js";
import { NAMES } from "../../flags/grant.js";
import { LISTEN_FLAGS, SERVER_OPERAND, serverOf, UPSTREAM_FLAGS } from "../../flags/mcp.js";
import { SIGNER_FLAGS, signerOf } from "../../flags/signer.js";
import { choice, listOf, parsed } from "../../flags/values.js";
import { OBSERVE_FLAG, rootsOf, VERIFIER_FLAGS, withGate } from "../../flags/verifier.js";
import { WAIT_FLAG, waitsOf } from "../../flags/wait.js";
import { defineCommand } from "../../framework/command.js";
import { many, one, setting, toggle } from "../../framework/flag.js";
import { withHints } from "../../io/hints.js";
import { prepareToServe, SERVING_EXITS, serve } from "./shared.js";

const METHOD = parsed("method", "a method such as resources/read, or prompts/*, or none", (given) =>
  /^(?:[^\s*]+\*?|\*)$/.test(given) ? given : undefined,
);

export const mcpGuard = defineCommand({
  name: "mcp guard",
  summary: "Verify and record each tool call before a server sees it",
  details:
    "The server never sees the proof. A refusal goes back as the tool's error. Tokens speak only of tools, so in required mode resources, prompts and unknown methods are closed until --allow-method opens them.",
  operands: [SERVER_OPERAND],
  flags: {
    ...VERIFIER_FLAGS,
    key: {
      ...SIGNER_FLAGS.key,
      help: "with --gate: the key that vouches for calls with no proof",
      idle: ({ gate, mode }: Readonly<Record<string, unknown>>) =>
        gate && (MODE_WORDS.get(String(mode)) ?? "required") !== "required"
          ? undefined
          : "needs --gate, and a mode that lets calls with no proof through",
    },
    mode: setting(
      one(
        choice("mode", [...MODE_WORDS.keys()]),
        "required (the default); optional lets calls with no proof through; disabled checks no proof",
      ),
    ),
    declared: many<string>(NAMES, "let a token limit this argument though the tool does not take it"),
    allowMethod: many<string>(
      listOf(METHOD),
      "pass these methods, with no proof or record: resources/read, 'prompts/*', '*' or none",
    ),
    ...WAIT_FLAG,
    ...OBSERVE_FLAG,
    ...UPSTREAM_FLAGS,
    realPaths: toggle("with --upstream, hold path rules to this machine's real paths, as is done for a command"),
    ...LISTEN_FLAGS,
  },
  examples: [
    { does: "guard a server on stdio", line: "mcp guard --root root -- mcp-server-filesystem /srv" },
    {
      does: "offer it over HTTP, on loopback",
      line: "mcp guard --root root --listen 8700 -- mcp-server-filesystem /srv",
    },
  ],
  exits: SERVING_EXITS,
  async run(flags, command, out) {
    prepareToServe(flags, out);
    if (!flags.gate) await rootsOf(flags);
    const connect = await serverOf(flags, command);
    const mode = MODE_WORDS.get(flags.mode ?? "") ?? "required";
    const methods = flags.allowMethod?.filter((method) => method !== "none");
    const { warn } = out;
    if (flags.observe && mode === "disabled") throw usage("--observe has no token to observe in disabled mode");
    if (flags.observe)
      warn("observing, not enforcing: a call that its token would refuse is recorded, and reaches the server");
    if (flags.gate && mode !== "required") {
      if (!flags.key)
        throw usage(
          `a served gate records a call with no proof only on a trusted key's word`,
          "give --key, with a key that has the recorder's role in the gate's trust file",
        );
      await signerOf(flags);
    }
    if (mode !== "required") warn(`in ${mode} mode, a call with no proof reaches the server`);
    return withGate(flags, async (gate) => {
      const local = !flags.upstream || flags.realPaths === true;
      const options = {
        gate,
        mode,
        methods,
        declared: flags.declared,
        observe: flags.observe,
        local,
        waitFor: waitsOf(flags, out),
        warn,
        hints: withHints,
      };

      // The ledger is named once the server has spoken, so that a failure to start it is the first thing said.
      let isNamed = false;
      const reached: Connect = (events) =>
        connect({
          ...events,
          receive(...heard) {
            if (!isNamed) out.note(`recording in the ledger at ${gate.ledger.place}`);
            isNamed = true;
            return events.receive(...heard);
          },
        });
      return serve({ connect: reached, warn, filter: ({ tools }) => new Guard(options, tools) }, flags, out);
    });
  },
});
