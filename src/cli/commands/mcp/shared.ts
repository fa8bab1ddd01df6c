/**
 * This folder has the `mcp` commands, which guard a server or sign for a client.
 *
 * What `mcp guard` and `mcp sign` share: serving clients until they leave, or a signal comes.
 */
import { Refusal, usage } from "../../../core/index.js";
import type { Service } from "../../../guards/mcp/index.js";
import { takeStdin } from "../../../system/index.js";
import { type LISTEN_FLAGS, loadTransports } from "../../flags/mcp.js";
import type { Given } from "../../framework/flag.js";
import type { Output } from "../../io/output.js";

type ListenFlags = Given<typeof LISTEN_FLAGS>;

export const SERVING_EXITS = {
  0: "the client closed stdin, or a signal ended it",
  2: "wrong usage, or the server could not start or ended early",
};

/** Comes before any file is read, since on stdio no other input may come from stdin. */
export function prepareToServe({ listen, allowOrigin, allowHost, behindTls }: ListenFlags, out: Output): void {
  if (listen) return;
  if (allowOrigin || allowHost) throw usage("--allow-origin and --allow-host need --listen");
  if (behindTls) throw usage("--behind-tls needs --listen");
  if (out.json) throw usage("--json needs --listen: on stdio, stdout carries the protocol");
  takeStdin();
}

/** With a `secret`, a listener serves only clients that send it. */
export async function serve(service: Service, flags: ListenFlags, out: Output, secret?: string): Promise<undefined> {
  const stop = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
  const { serveHttp, serveStdio } = await loadTransports();
  if (!flags.listen) {
    const reason = await serveStdio(service, process.stdin, out.stdout.stream, stop);
    if (reason) throw new Refusal("server_unavailable", reason);
    return;
  }
  const { url, close } = await serveHttp(service, flags.listen, {
    origins: flags.allowOrigin,
    hosts: flags.allowHost,
    behindTls: flags.behindTls,
    secret,
  });
  out.result({ url }, () => [url]);
  await stop;
  await close();
}
