/** The revocations that a gate publishes, and lists that are fetched from a URL. */
import { globalAgent } from "node:http";
import { connect } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  openToken,
  parseRevocationList,
  remoteClerk,
  revokeKey,
  revokeLink,
  sealList,
  verifyProof,
  watchLists,
} from "../../src/index.js";
import { newDesk } from "../support/cli.js";
import { codeFrom, HOUR, root, stranger, sub } from "../support/core.js";
import { freePort } from "../support/postgres.js";
import { eventually, mockServer, proofNow, servedHere, tokenNow } from "./support.js";

const lineOf = ({ wire }) => `${JSON.stringify(wire)}\n`;
const revoked = lineOf(revokeKey(root, sub.did, { now: Date.now() }));
const sealBy = (key, life = HOUR) =>
  lineOf(sealList(key, parseRevocationList(revoked), { now: Date.now() - 2 * HOUR, expiresAt: Date.now() + life }));

const verifyWith = (url: string, token = tokenNow(), flags = "") =>
  newDesk().json(`verify - --root ${root.did} --revocations ${url} ${flags}`, {
    input: JSON.stringify(proofNow(token)),
    process: true,
  });

test("an offline verifier learns of a gate's revocations, and of its lists with their seals", async () => {
  const list = parseRevocationList(revoked + sealBy(root));
  const [gate, token] = [await servedHere({ lists: () => [list] }), tokenNow()];
  const url = `${gate.url}/v1/revocations`;
  expect(await verifyWith(url, token, "--require-sealed")).toMatchObject({ exit: 0 });
  await (await remoteClerk(gate.as())).store(revokeLink(root, openToken(token), { now: Date.now() }));
  expect(await verifyWith(url, token)).toMatchObject({ exit: 1, error: { code: "link_revoked" } });
  expect(await gate.get("/v1/revocations")).toContain(revoked);
});

test("a failed fetch is cannot decide, no redirect is followed, and a query is never shown", async () => {
  const asked: string[] = [];
  const url = await mockServer(({ url: path = "" }, response) => {
    asked.push(path);
    if (path.startsWith("/moved")) response.writeHead(302, { location: "/empty" }).end();
    else if (path.startsWith("/cut"))
      response.writeHead(200, { "content-length": 9999 }).write(revoked, () => response.destroy());
    else response.writeHead(path.startsWith("/gone") ? 404 : 200).end(path.startsWith("/page") ? "<html>" : "");
  });
  const places = ["blank", "moved", "cut", "gone", "page"].map((name) => `${url}/${name}`);
  for (const place of [...places, `http://127.0.0.1:${await freePort()}/`]) {
    const result = await verifyWith(`${place}?key=hunter2`);
    expect(result, place).toMatchObject({ exit: 2, error: { code: "revocations_unusable" } });
    expect(JSON.stringify(result)).not.toContain("hunter2");
  }
  expect(asked).not.toContain("/empty");
});

describe("a list that is followed", () => {
  /** The name is never looked up: every connection goes to the test's own server. */
  async function follow(answer: () => string | undefined) {
    const { port } = new URL(
      await mockServer((_, response) => response.writeHead(answer() === undefined ? 500 : 200).end(answer())),
    );
    const spy = vi.spyOn(globalAgent, "createConnection").mockImplementation(() => connect(Number(port), "127.0.0.1"));
    vi.useFakeTimers({ toFake: ["setInterval"] });
    onTestFinished(() => {
      vi.useRealTimers();
      spy.mockRestore();
    });
    return (host: string) => watchLists([`http://${host}:${port}/list`]);
  }

  test.for([
    ["a root's current seal", revoked + sealBy(root), "ok"],
    ["no seal", revoked, "revocations_unusable"],
    ["nothing in it", "", "revocations_unusable"],
    ["a stranger's seal", revoked + sealBy(stranger), "revocations_unusable"],
    ["a seal that has expired", revoked + sealBy(root, -HOUR), "revocations_unusable"],
    ["a line cut out", sealBy(root), "revocations_unusable"],
  ])("over plain HTTP from beyond loopback, with %s", async ([, text, code]) => {
    const lists = await (await follow(() => text))("lists.invalid");
    const verify = () => {
      const verdict = verifyProof(proofNow(tokenNow()), { roots: [root.did], lists: lists(), now: Date.now() });
      return verdict.ok ? undefined : verdict.error;
    };
    expect(codeFrom(verify)).toBe(code);
  });

  test("is fetched again twice a minute, and an older copy never stands in for a failed fetch", async () => {
    let text: string | undefined = await (await servedHere()).get("/v1/revocations");
    const lists = await (await follow(() => text))("127.0.0.1");
    expect(lists()[0].revocations).toEqual([]);
    text = undefined;
    vi.advanceTimersByTime(30_000);
    await eventually(() => expect(lists).toThrow("its status was 500"));
    text = revoked;
    vi.advanceTimersByTime(30_000);
    await eventually(() => expect(lists()[0].revocations).toHaveLength(1));
  });
});

test("a gate with no revocations publishes a list that passes, and that no root has sealed", async () => {
  const url = `${(await servedHere()).url}/v1/revocations`;
  expect(await verifyWith(url)).toMatchObject({ exit: 0 });
  expect(await verifyWith(url, tokenNow(), "--require-sealed")).toMatchObject({ exit: 2 });
});

test("a reason stays in the ledger and in a list's file, and the published list verifies without it", async () => {
  const listed = lineOf(revokeKey(root, sub.did, { now: Date.now(), reason: "left the firm" }));
  const seal = sealList(root, parseRevocationList(listed), { now: Date.now(), expiresAt: Date.now() + HOUR });
  const list = parseRevocationList(listed + lineOf(seal));
  expect(list.revocations[0].payload.reason).toBe("left the firm");
  expect(() => parseRevocationList(listed.replace("left the", "kept the"))).toThrow("reason");
  const [gate, token] = [await servedHere({ lists: () => [list] }), tokenNow()];
  const revocation = revokeLink(root, openToken(token), { now: Date.now(), reason: "laptop stolen" });
  await (await remoteClerk(gate.as())).store(revocation);
  expect(await gate.get("/v1/revocations")).not.toMatch(/stolen|the firm|salt/);
  expect(JSON.stringify(await gate.ledger.records(0, 9))).toContain("laptop stolen");
  const { error } = await verifyWith(`${gate.url}/v1/revocations`, token, "--require-sealed");
  expect(error).toMatchObject({ code: "link_revoked", message: expect.not.stringContaining("private:") });
});

test("a fetch waits as Retry-After asks, and a longer wait puts off the next fetch", async () => {
  const waits = ["0", new Date(0).toUTCString(), undefined, "600"];
  let asked = 0;
  const url = await mockServer((_, response) => {
    const wait = waits[asked++];
    response.writeHead(wait ? 429 : 200, wait ? { "retry-after": wait } : {}).end(revoked);
  });
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const lists = await watchLists([url]);
  expect(lists()[0].revocations).toHaveLength(1);
  vi.advanceTimersByTime(30_000);
  await eventually(() => expect(lists).toThrow("its status was 429"));
  vi.advanceTimersByTime(30_000);
  await fetch(url);
  expect(asked).toBe(5);
});
