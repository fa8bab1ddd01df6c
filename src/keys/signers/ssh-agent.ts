/** Signing through ssh-agent, which keeps the secret and may ask its user to confirm each signature. */

import { createConnection } from "node:net";
import { closedOptions } from "../../core/base/options.js";
import { Refusal } from "../../core/base/refusal.js";
import { formatDuration, MILLISECONDS } from "../../core/base/time.js";
import { type AsyncSigner, didOf } from "../../core/crypto/identity.js";

const LIST = 11;
const KEYS = 12;
const SIGN = 13;
const SIGNATURE = 14;
const KEY_TYPE = "ssh-ed25519";

/** OpenSSH's agent drops a connection that sends a longer request. */
const REQUEST_BYTES = 256 * 1024;

const WAIT = { list: 5 * MILLISECONDS.s, beforeSaying: 700, confirmation: 5 * MILLISECONDS.m };

export interface AgentOptions {
  /** The default is `SSH_AUTH_SOCK`. */
  readonly socket?: string;
  /** Called if the agent does not answer at once, as when it asks its user. */
  readonly waiting?: (message: string) => void;
}

const failed = (message: string, hint?: string): Refusal => new Refusal("signer_failed", message, { hint });

function number(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const framed = (bytes: Buffer): Buffer => Buffer.concat([number(bytes.length), bytes]);

/** The strings in a message, each of which follows its length. It stops at one that is cut short. */
function stringsIn(bytes: Buffer): Buffer[] {
  const strings: Buffer[] = [];
  for (
    let at = 0;
    at + 4 <= bytes.length && at + 4 + bytes.readUInt32BE(at) <= bytes.length;
    at += 4 + bytes.readUInt32BE(at)
  )
    strings.push(bytes.subarray(at + 4, at + 4 + bytes.readUInt32BE(at)));
  return strings;
}

function ask({ socket = process.env.SSH_AUTH_SOCK }: AgentOptions, request: Buffer, timeout: number): Promise<Buffer> {
  if (!socket) {
    const hint = "start ssh-agent and add the key with ssh-add -c, or name the secret key's file";
    return Promise.reject(failed("there is no ssh-agent, since SSH_AUTH_SOCK is not set", hint));
  }
  return new Promise((resolve, reject) => {
    const connection = createConnection(socket);
    const fail = (cause: string): void => {
      reject(failed(`the ssh-agent at ${socket} ${cause}`));
      connection.destroy();
    };
    let received = Buffer.alloc(0);
    connection.setTimeout(timeout, () => fail(`did not answer within ${formatDuration(timeout)}`));
    connection.on("error", (error: NodeJS.ErrnoException) => fail(`cannot be reached (${error.code})`));
    connection.on("close", () => fail("closed the connection without an answer"));
    connection.on("data", (chunk) => {
      received = Buffer.concat([received, chunk]);
      const [answer] = stringsIn(received);
      if (answer) resolve(answer);
      if (answer || received.length > REQUEST_BYTES + 4) fail("gave an answer that is too long");
    });
    connection.write(framed(request));
  });
}

/** The Ed25519 public keys that the agent holds, in hex. */
export async function agentKeys(options: AgentOptions = {}): Promise<string[]> {
  const answer = await ask(options, Buffer.of(LIST), WAIT.list);
  if (answer[0] !== KEYS) throw failed("the ssh-agent would not list its keys");
  // Each key is followed by its comment.
  const blobs = stringsIn(answer.subarray(5))
    .filter((_, at) => at % 2 === 0)
    .map(stringsIn);
  return blobs.flatMap(([type, key]) => (String(type) === KEY_TYPE && key?.length === 32 ? key.toString("hex") : []));
}

const checkOptions = closedOptions<AgentOptions>("the ssh-agent's options", { socket: "any", waiting: "any" });

/** A signer for a public key, given in hex. It rejects unless the agent holds that key. */
export async function sshAgentSigner(publicKey: string, options: AgentOptions = {}): Promise<AsyncSigner> {
  checkOptions(options);
  const did = didOf(publicKey);
  if (!(await agentKeys(options)).includes(publicKey))
    throw failed(
      "the ssh-agent does not hold its secret",
      "give its file to ssh-add -c; if the agent is locked, unlock it with ssh-add -X",
    );
  const blob = Buffer.concat([framed(Buffer.from(KEY_TYPE)), framed(Buffer.from(publicKey, "hex"))]);

  async function sign(message: string): Promise<string> {
    const request = Buffer.concat([Buffer.of(SIGN), framed(blob), framed(Buffer.from(message)), number(0)]);
    if (request.length > REQUEST_BYTES)
      throw failed(
        `the message is too large for ssh-agent, whose limit is ${REQUEST_BYTES / 1024} KiB`,
        "sign it with a key in a file",
      );
    const timer = setTimeout(
      () => options.waiting?.(`waiting for ssh-agent: confirm the use of ${did}`),
      WAIT.beforeSaying,
    );
    const answer = await ask(options, request, WAIT.confirmation).finally(() => clearTimeout(timer));
    const [type, signature] = stringsIn(stringsIn(answer.subarray(1))[0] ?? Buffer.alloc(0));
    if (answer[0] === SIGNATURE && String(type) === KEY_TYPE && signature) return signature.toString("hex");
    throw failed(
      `the ssh-agent declined to sign with ${did}`,
      "its user said no, it could not ask (see SSH_ASKPASS), or the key is limited to certain hosts",
    );
  }
  return { did, publicKey, sign };
}
