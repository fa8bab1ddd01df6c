// The step behind action.yml: runs `trustchain verify` on the action's inputs, with no shell between them.
import { spawnSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../bin/trustchain.js", import.meta.url));

const input = (name) => process.env[`INPUT_${name.toUpperCase().replace("-", "_")}`]?.trim() ?? "";
const linesOf = (name) => input(name).match(/\S(?:.*\S)?/g) ?? [];

/** The runner reads a command's text to the end of the line, so nothing in it can start another command. */
const annotate = (level, text) => console.log(`::${level}::${text.replace(/[%\r\n]/g, encodeURIComponent)}`);

function refuse(message) {
  annotate("error", message);
  process.exit(2);
}

// GitHub does not enforce `required`, and a variable that is not set arrives as empty text.
const isServed = Boolean(input("gate") || input("gate-key"));
const authority = isServed ? ["gate", "gate-key"] : [input("trust") ? "trust" : "root"];
for (const name of ["proof", ...authority, "action", "args"]) if (!input(name)) refuse(`the input ${name} is empty`);
for (const name of ["root", "gate-key"]) {
  if (!linesOf(name).every((key) => /^(?:[0-9a-f]{64}|did:\S+)$/i.test(key)))
    refuse(`${name} must be the public key itself, as hex or a DID: whoever writes to the checkout chooses its files`);
}
if (isServed && (input("ledger") || input("recorder"))) refuse("a gate takes the place of a ledger and a recorder");
if (input("ledger") && !input("recorder")) refuse("a ledger needs a recorder, the key that signs its records");

if (input("trust") && /^pull_request/.test(process.env.GITHUB_EVENT_NAME ?? "")) {
  annotate("warning", "take the trust file from a protected branch: whoever writes to a checkout chooses its files");
}

const flags = [
  ...["action", "args", "audience", "max-age", "trust", "gate", "gate-key"]
    .filter(input)
    .map((name) => `--${name}=${input(name)}`),
  ...["root", "revocations"].flatMap((name) => linesOf(name).map((value) => `--${name}=${value}`)),
  ...(isServed || input("ledger") ? ["--record"] : []),
];
// Two of these are secrets, which a command line would show to every process.
const settings = ["require-sealed", "ledger", "recorder"]
  .filter(input)
  .map((name) => [`TRUSTCHAIN_${name.toUpperCase().replace("-", "_")}`, input(name)]);
const isText = input("proof").startsWith("{");
if (isText || /^tc1\.[\w-]{40}/.test(input("proof"))) {
  console.error("::warning::the runner prints inputs in this log, where a proof can be read and replayed; pass a file");
}

const { status, stdout } = spawnSync(
  process.execPath,
  [BIN, "verify", "--json", ...flags, "--", isText ? "-" : input("proof")],
  {
    env: { ...process.env, ...Object.fromEntries(settings) },
    input: isText ? input("proof") : "",
    stdio: ["pipe", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  },
);
if (!stdout) refuse("trustchain gave no verdict");

const { ok, invoker_did: invoker = "", not_checked: gaps, error } = JSON.parse(stdout);
appendFileSync(process.env.GITHUB_OUTPUT, `invoker=${invoker}\nresult=${stdout}`);
if (ok) annotate("notice", [`allowed for ${invoker}`, ...gaps.map((gap) => `not checked: ${gap}`)].join("\n"));
else annotate("error", [error.message, error.hint ?? []].flat().join("\n"));
process.exitCode = status ?? 2;
