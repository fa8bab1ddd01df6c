/** A revocation list that is fetched from a URL. */
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../core/base/limits.js";
import { caught, Refusal, within } from "../core/base/refusal.js";
import { parseRevocationList, type RevocationList } from "../core/statements/revocation-list.js";
import { decode } from "../system/files.js";
import { isLoopback } from "../system/http-access.js";
import { exchange, type Reply } from "../system/http-request.js";

const FETCH = { every: 30_000, timeout: 10_000, leastWait: 250, longestWait: 3_600_000 } as const;

/** How long a busy server asks to be left alone, in milliseconds. It may give seconds or a date. */
function waitAskedBy({ status, headers }: Reply): number | undefined {
  const asked = String(headers["retry-after"]);
  const wait = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  if ((status !== 429 && status !== 503) || Number.isNaN(wait)) return undefined;
  return Math.min(Math.max(wait, FETCH.leastWait), FETCH.longestWait);
}

/** Gives the list as it was last fetched. If that fetch failed, it throws "cannot decide", and never an older list. */
export async function followList(url: URL): Promise<() => RevocationList> {
  // A query may hold a secret, such as a signed link's.
  const name = url.origin + url.pathname;
  const mustBeSealed = url.protocol === "http:" && !isLoopback(url.hostname);
  let last: { body: Buffer; list: RevocationList } | undefined;
  let notBefore = 0;

  /** Waits as the server asks, if there is time to. A longer wait puts off the next fetch. */
  const download = async (): Promise<Reply> => {
    const deadline = performance.now() + FETCH.timeout;
    for (let timeout: number = FETCH.timeout; ; timeout = Math.ceil((deadline - performance.now()) / 1000) * 1000) {
      const reply = await exchange(url, { timeout, maxBytes: LIMITS.bytes });
      const wait = waitAskedBy(reply);
      if (wait === undefined) return reply;
      notBefore = performance.now() + wait;
      // Clients that were turned away together should not come back together.
      const spread = Math.random() * FETCH.leastWait;
      if (notBefore + spread >= deadline) return reply;
      await sleep(wait + spread);
    }
  };

  const fetchList = async (): Promise<RevocationList> => {
    const reply = await caught(download());
    if (reply instanceof Refusal || reply.status !== 200) {
      const cause = reply instanceof Refusal ? reply.message : `its status was ${reply.status}`;
      throw new Refusal("revocations_unusable", `${name} could not be fetched: ${cause}`);
    }
    if (last?.body.equals(reply.body)) return last.list;
    const list = parseRevocationList(
      within(name, () => decode(reply.body), "revocations_unusable"),
      name,
    );
    if (mustBeSealed && list.seals.length === 0)
      throw new Refusal(
        "revocations_unusable",
        `${name} came over plain HTTP and has no seal, so anyone could have cut it`,
        {
          hint: "use https://, or have a root seal the list",
        },
      );
    last = { body: reply.body, list: { ...list, mustBeSealed } };
    return last.list;
  };

  let latest = await caught(fetchList());
  const again = async (): Promise<void> => {
    if (performance.now() >= notBefore) latest = await caught(fetchList());
  };
  setInterval(again, FETCH.every).unref();
  return () => {
    if (latest instanceof Refusal) throw latest;
    return latest;
  };
}
