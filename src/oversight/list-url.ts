/** A revocation list that is fetched from a URL. */
import { LIMITS } from "../core/base/limits.js";
import { caught, Refusal, within } from "../core/base/refusal.js";
import { parseRevocationList, type RevocationList } from "../core/statements/revocation-list.js";
import { decode } from "../system/files.js";
import { isLoopback } from "../system/http-access.js";
import { exchange } from "../system/http-request.js";

const FETCH = { every: 30_000, timeout: 10_000 } as const;

/** Gives the list as it was last fetched. If that fetch failed, it throws "cannot decide", and never an older list. */
export async function followList(url: URL): Promise<() => RevocationList> {
  // A query may hold a secret, such as a signed link's.
  const name = url.origin + url.pathname;
  const mustBeSealed = url.protocol === "http:" && !isLoopback(url.hostname);
  let last: { body: Buffer; list: RevocationList } | undefined;

  const fetchList = async (): Promise<RevocationList> => {
    const reply = await caught(exchange(url, { timeout: FETCH.timeout, maxBytes: LIMITS.bytes }));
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
    latest = await caught(fetchList());
  };
  setInterval(again, FETCH.every).unref();
  return () => {
    if (latest instanceof Refusal) throw latest;
    return latest;
  };
}
