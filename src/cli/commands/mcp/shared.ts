/** What `mcp guard` and `mcp sign` share: serving clients until they leave, or a signal comes. */
import { Refusal, usage } from "../../../core/index.js";
import type { Service } from "../../../guards/mcp/index.js";
import { isLoopback, takeStdin } from "../../../system/index.js";
import { type LISTEN_FLAGS, loadTransports } from "../../flags/mcp.js";
import type { Given } from "../../framework/flag.js";
import type { Output } from "../../io/output.js";

type ListenFlags = Given<typeof LISTEN_FLAGS>;

export const SERVING_EXITS = {
  0: "the client closed stdin, or a signal ended it",
  2: "wrong usage, or the server could not start or ended early",
};

/** Comes before any file is read, since on stdio no other input may come from stdin. */
export function prepareToServe({ listen, allowOrigin, allowHost }: ListenFlags, out: Output): void {
  if (listen) return;
  if (allowOrigin || allowHost) throw usage("--allow-origin and --allow-host need --listen");
  if (out.json) throw usage("--json needs --listen: on stdio, stdout carries the protocol");
  takeStdin();
}

/** `exposure` is the warning for a listener that other machines can reach. */
export async function serve(service: Service, flags: ListenFlags, exposure: string, out: Output): Promise<undefined> {
  const stop = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
  const { serveHttp, serveStdio } = await loadTransports();
  if (!flags.listen) {
    const reason = await serveStdio(service, process.stdin, out.stdout.stream, stop);
    if (reason) throw new Refusal("server_unavailable", reason);
    return;
  }
  const { url, close } = await serveHttp(service, flags.listen, { origins: flags.allowOrigin, hosts: flags.allowHost });
  if (!isLoopback(flags.listen.host)) out.warn(exposure);
  out.result({ url }, () => [url]);
  await stop;
  await close();
}
