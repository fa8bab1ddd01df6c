/** A gate as it is deployed: with proxies on either side, a second server, and a ledger that may go away. */
import { copyFileSync, renameSync, rmSync, truncateSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { expect, test } from "vitest";
import { FACT } from "../../src/ledger/facts/keys.js";
import { clientAddressBehind } from "../../src/server/client-address.js";
import { root } from "../support/core.js";
import { bodyOf, servedHere } from "./support.js";

test.for(["deleted", "emptied", "replaced"])(
  "a gate whose ledger was %s is not healthy, and publishes no list",
  async (how) => {
    const gate = await servedHere();
    const { place } = gate.ledger;
    expect(await gate.get("/healthz")).toBe("ok\n");
    expect(await gate.size()).toBe(0);
    copyFileSync(place, `${place}.copy`);
    if (how === "deleted") rmSync(place);
    else if (how === "emptied") truncateSync(place);
    else renameSync(`${place}.copy`, place);
    for (const path of ["/healthz", "/v1/revocations"]) expect((await fetch(gate.url + path)).status).toBe(503);
  },
);

test("a request to read works once among all the servers of a ledger, and old ones are cleared", async () => {
  const first = await servedHere();
  const { ledger } = first;
  await ledger.write((writer) => writer.append([], new Map([[FACT.answered(1, "old"), "true"]])));
  const second = await servedHere({ ledger });
  for (const route of ["/v1/head", "/v1/requests"]) {
    const body = bodyOf(await first.as(root).signed(route, {}));
    const answers = await Promise.all([first.post(route, body), second.post(route, body)]);
    expect(answers.map(({ error }) => error?.code ?? "ok").sort()).toEqual(["ok", "replayed"]);
  }
  expect((await ledger.factsUnder(FACT.answered(""))).size).toBe(2);
});

test.for([
  [[], "192.0.2.1", "127.0.0.1"],
  [["10.0.0.0/8"], "192.0.2.1", "127.0.0.1"],
  [["127.0.0.1"], "192.0.2.9, 192.0.2.1", "192.0.2.1"],
  [["127.0.0.1", "10.0.0.0/8"], "192.0.2.9, [2001:db8::1]:80, 10.1.1.1:443", "2001:db8::1"],
  [["127.0.0.1"], "192.0.2.9, unknown", "127.0.0.1"],
])("behind %j, a request forwarded for %s is from %s", ([proxies, forwarded, client]) => {
  const request = { socket: { remoteAddress: "127.0.0.1" }, headers: { "x-forwarded-for": forwarded } };
  expect(clientAddressBehind(proxies as string[])(request as unknown as IncomingMessage)).toBe(client);
});

test("clients behind a named proxy do not share an allowance", async () => {
  await expect(servedHere({ trustProxy: ["nginx"] })).rejects.toThrow("must be an IP address");
  const { url } = await servedHere({ trustProxy: ["127.0.0.1"] });
  const fetches = Array.from({ length: 200 }, (_, n) =>
    fetch(`${url}/v1/revocations`, { headers: { "x-forwarded-for": `192.0.2.${n}` } }),
  );
  expect(new Set((await Promise.all(fetches)).map(({ status }) => status))).toEqual(new Set([200]));
});
