/** How a request is read. Nothing here is sent anywhere. */
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, test, vi } from "vitest";
import { openToken } from "../../../src/core/verify/authenticate.js";
import { Bodies } from "../../../src/guards/sandbox/network/bodies.js";
import { argsOf, headOf, unreadArgs } from "../../../src/guards/sandbox/network/call.js";
import { foreignCredential, realHeaders } from "../../../src/guards/sandbox/network/credentials.js";
import { gitLogins, loopbackOf, namedCredentials } from "../../../src/guards/sandbox/network/index.js";
import { unnamedService } from "../../../src/guards/sandbox/network/machine.js";
import { codeFrom, tokenOf } from "../../support/core.js";
import { scratchFolder } from "../../support/custody.js";

afterEach(() => vi.unstubAllEnvs());

function args(target: string, init: RequestInit = {}, more = {}) {
  const request = new Request(`https://example.test${target}`, init);
  const info = { requestTarget: target, scheme: "https", ...more } as const;
  return argsOf(request, info, headOf(request, info), new Bodies());
}

const post = (target: string, type: string, body: string | Buffer, headers = {}) =>
  args(target, { method: "POST", body, headers: { "content-type": type, ...headers } });

const packets = (...lines: string[]) =>
  lines
    .map((line) => (/^000\d$/.test(line) ? line : (Buffer.byteLength(line) + 4).toString(16).padStart(4, "0") + line))
    .join("");

const ID = "a".repeat(40);
const NONE = "0".repeat(40);

describe("a request's call", () => {
  test("a read has no hash, and a write has its body's", async () => {
    const url = "https://example.test/a?b=c";
    expect(await args("/a?b=c")).toEqual({ url, method: "GET", writes: false, sandboxed: true });
    const sha256 = createHash("sha256").update("hello").digest("hex");
    const write = { url, method: "POST", writes: true, sandboxed: true, sha256, bytes: 5 };
    expect(await post("/a?b=c", "text/plain", "hello")).toEqual(write);
    expect(await args("/a", { method: "DELETE" })).toMatchObject({ writes: true, bytes: 0 });
  });

  test.each([
    "/@scope%2Fname",
    "/@scope%2fname/-/name-1.0.0.tgz",
    "/.well-known/x",
    "/compare/a...b",
    "/100%25",
    "/caf%C3%A9/C%23/",
    "/a?next=https://b/../c;d",
  ])("%s is read", async (target) => expect(await args(target)).toMatchObject({ writes: false }));

  test.each([
    "/a/../b",
    "/a/%2e%2E/b",
    "/a/%252e%252e/b",
    "/a%2F..%2Fb",
    "/a/..;/b",
    "/a/..%20/b",
    "/a/..%3Fb",
    "/a/.",
    "/a;b",
    "/a//b",
    "/a/%2Fb",
    "/a\\b",
    "/a%5Cb",
    "/a%00",
    "/a%0d%0a",
    "/%c0%ae%c0%ae/b",
    "/%EF%BC%8E%EF%BC%8E/b",
    "/%u002e",
    "/%25252525252541",
  ])("%s is refused", (target) => expect(args(target)).rejects.toThrow("as another path"));

  test.each(["X-Original-URL", "x_rewrite_url", "X-Forwarded-Host", "Upgrade"])("the header %s is refused", (name) =>
    expect(args("/a", { headers: { [name]: "b" } })).rejects.toMatchObject({ code: "malformed" }),
  );

  test("a GET with a body is refused", () =>
    expect(args("/a", {}, { unshownBody: async () => true })).rejects.toThrow("cannot see the body"));

  test("an override makes a write, and is shown", async () => {
    const write = { method: "GET", writes: true, overrides: ["DELETE"] };
    for (const name of ["X-HTTP-Method-Override", "x_http_method", "X-Method-Override"])
      expect(await args("/a", { headers: { [name]: "delete" } })).toMatchObject(write);
    for (const query of ["_method", "%5Fmethod", "a=1;_method", "$httpMethod"])
      expect(await args(`/a?${query}=DELETE`)).toMatchObject(write);
  });

  test("bodies are limited one by one and together", async () => {
    const bodies = new Bodies(10);
    const request = (body: string) => new Request("https://example.test/", { method: "POST", body });
    const first = request("123456");
    await expect(bodies.read(request("12345678901"))).rejects.toThrow("a request's body may have at most");
    await bodies.read(first);
    await expect(bodies.read(request("123456"))).rejects.toThrow("together");
    bodies.release(first);
    expect(await bodies.read(request("123456"))).toMatchObject({ bytes: 6 });
  });

  test("a body that is cut short is refused", () =>
    expect(post("/a", "text/plain", "abc", { "content-length": "5" })).rejects.toThrow("ended before its body"));
});

describe("git", () => {
  const FETCH = "application/x-git-upload-pack-request";
  const PUSH = "application/x-git-receive-pack-request";
  const wants = packets("command=fetch", "agent=git/2.39.5", "0001", "thin-pack", `want ${ID}\n`, "done\n", "0000");
  const gzip = { "content-encoding": "gzip" };
  const writes = async (...given: Parameters<typeof post>) => (await post(...given)).writes;

  test("a fetch is a read only if its path, type and body agree", async () => {
    expect(await writes("/r/git-upload-pack", FETCH, wants)).toBe(false);
    expect(await writes("/r/git-upload-pack", FETCH, gzipSync(wants), gzip)).toBe(false);
    expect(await writes("/r/issues", FETCH, wants)).toBe(true);
    expect(await writes("/r/issues?/git-upload-pack", FETCH, wants)).toBe(true);
    expect(await writes("/r/issues%3F/git-upload-pack", FETCH, wants)).toBe(true);
    expect(await writes("/r/git-upload-pack", "application/json", wants)).toBe(true);
    for (const body of ["", "{}", `${wants}more`, packets("command=push"), packets("server-option=x")])
      expect(await writes("/r/git-upload-pack", FETCH, body)).toBe(true);
    for (const body of [wants, Buffer.concat([gzipSync(wants), Buffer.from("\0more")]), gzipSync("0".repeat(17 << 20))])
      expect(await writes("/r/git-upload-pack", FETCH, body, gzip)).toBe(true);
  });

  test("a push names its refs, and those that it deletes", async () => {
    const update = `${NONE} ${ID} refs/heads/é\0 report-status`;
    const plain = await post("/r/git-receive-pack", PUSH, `${packets(`shallow ${ID}\n`, update, "0000")}PACK`);
    expect(plain).toMatchObject({ writes: true, refs: ["refs/heads/é"] });
    expect(plain).not.toHaveProperty("deletes");
    const both = packets(update, `${ID} ${NONE} refs/tags/v1`, "0000");
    const push = { refs: ["refs/heads/é", "refs/tags/v1"], deletes: ["refs/tags/v1"] };
    expect(await post("/r/git-receive-pack", PUSH, gzipSync(both), gzip)).toMatchObject(push);
    expect(await post("/r/git%2Dreceive-pack", "text/plain", both)).toMatchObject(push);
  });

  test.each(["", "junk", packets(`${NONE} ${ID} refs/heads/a`), packets("push-cert\0", "0000")])(
    "a push that cannot be read is refused",
    (body) => expect(post("/r/git-receive-pack", PUSH, body)).rejects.toThrow("which refs"),
  );
});

describe("GraphQL", () => {
  const writes = async (body: unknown, target = "/graphql", type = "application/json; charset=utf-8") =>
    (await post(target, type, typeof body === "string" ? body : JSON.stringify(body))).writes;

  test.each([
    { query: "{ a }" },
    { query: 'query A { b(c: "mutation { d }") { ...E } } fragment E on F { g }', variables: {}, operationName: "A" },
    { query: "# mutation\r\n{ a }", variables: null },
  ])("%j is a read", async (body) => expect(await writes(body)).toBe(false));

  test.each([
    { query: "mutation { a }" },
    { query: "query A { a } mutation B { b }", operationName: "A" },
    { query: "subscription { a }" },
    { query: "fragment A on B { c }" },
    { query: "{ a } type B { c: Int }" },
    { query: "{ a } #\u2028mutation { b }" },
    { query: "{a".repeat(20_000) },
    { query: "{ a }", extensions: {} },
    { query: "{ a }", variables: "{}" },
    [[{ query: "{ a }" }]],
    '{"query":"mutation { a }","query":"{ a }"}',
  ])("case %# is a write", async (body) => expect(await writes(body)).toBe(true));

  test("only a plain request is a read", async () => {
    expect(await writes({ query: "{ a }" }, "/graphql?query=b")).toBe(true);
    expect(await writes({ query: "{ a }" }, "/notgraphql")).toBe(true);
    expect(await writes({ query: "{ a }" }, "/graphql", "application/x-www-form-urlencoded")).toBe(true);
    expect(await writes({ query: "{ a }" }, "/graphql", "application/json; charset=utf-7")).toBe(true);
  });

  test("a GET is judged by its query", async () => {
    expect(await args("/graphql?query={a}")).toMatchObject({ writes: false });
    for (const target of ["/graphql?query=mutation{a}", "/graphql?documentId=1", "/api?query=mutation+A{a}"])
      expect(await args(target)).toMatchObject({ writes: true });
  });
});

describe("credentials", () => {
  const key = { name: "KEY", placeholder: "stand-in", hosts: ["api.test"], secret: async () => "real" };
  const head = (url: string, headers = {}, scheme: "http" | "https" = "https") =>
    headOf(new Request(url, { headers }), { scheme });
  const basic = (login: string) => `Basic ${btoa(login)}`;
  const set = async (...given: Parameters<typeof head>) => (await realHeaders(head(...given), [key])).setHeaders;

  test.each([
    ["authorization", "Bearer stand-in", "Bearer real"],
    ["authorization", "token stand-in", "token real"],
    ["authorization", basic("me:stand-in"), basic("me:real")],
    ["authorization", basic("stand-in:"), basic("real:")],
    ["x-api-key", "stand-in", "real"],
  ])("%s: %s gets the secret", async (name, given, sent) => {
    expect(await set("https://api.test/", { [name]: given })).toEqual([[name, sent]]);
  });

  test("nothing else gets it", async () => {
    const authorization = "Bearer stand-in";
    expect(await set("https://api.test/", { "user-agent": "stand-in", authorization: "Bearer a stand-in" })).toEqual(
      [],
    );
    expect(await set("https://sub.api.test/", { authorization })).toEqual([]);
    expect(await set("https://api.test/", { authorization }, "http")).toEqual([]);
    const narrowed = [
      { ...key, covers: () => false },
      { ...key, hosts: ["api.test:8443"] },
    ];
    expect((await realHeaders(head("https://api.test/", { authorization }), narrowed)).setHeaders).toEqual([]);
  });

  test("an exclusive one refuses any other", () => {
    const fault = (target: string, headers = {}) =>
      foreignCredential(head(`https://api.test${target}`, { "x-api-key": "stand-in", ...headers }), [
        { ...key, exclusive: true },
      ])?.code;
    expect(fault("/?beta=true", { cookie: "__cf_bm=1; _cfuvid=2", "proxy-authorization": "Basic a" })).toBeUndefined();
    for (const headers of [{ authorization: "Bearer b" }, { x_api_key: "b" }, { cookie: "__cf_bm=1; session=b" }])
      expect(fault("/", headers)).toBe("off_limits");
    for (const target of ["/?key=b", "/?a=1&access_token=b", "/?%24key=b"]) expect(fault(target)).toBe("off_limits");
  });

  test("--credential needs a value and good hosts", () => {
    vi.stubEnv("SOME_KEY", "real\n");
    const { env, credentials } = namedCredentials(["SOME_KEY=API.test., b.test:8443", "SOME_KEY=[::1]"]);
    expect(credentials).toMatchObject([{ hosts: ["api.test", "b.test:8443", "[::1]"], placeholder: env?.SOME_KEY }]);
    for (const hosts of ["", "https://a.test", "a.test/b", "*", "a.test,", "a.test:99999", "me@a.test"])
      expect(codeFrom(() => namedCredentials([`SOME_KEY=${hosts}`]))).toBe("usage");
    expect(() => namedCredentials(["NO_SUCH_KEY=a.test"])).toThrow("has no value");
  });

  test("git's login covers its repository alone, and gh's only hosts that it knows", () => {
    vi.stubEnv("GH_CONFIG_DIR", scratchFolder());
    vi.stubEnv("GH_HOST", "");
    const { env, credentials = [] } = gitLogins(["https://git.test/me/app.git", "http://git.test/me/plain"]);
    const covers = (path: string) => credentials[0]?.covers?.(new URL(`https://git.test${path}`));
    expect([env, credentials.length]).toEqual([{}, 1]);
    expect(["/me/app.git/info/refs", "/me/app/git-receive-pack"].map(covers)).toEqual([true, true]);
    expect(["/me/app2/info/refs", "/me/app/settings", "/api/user"].map(covers)).toEqual([false, false, false]);
    expect(Object.keys(gitLogins(["https://github.com/me/app"]).env ?? {})).toEqual(["GH_TOKEN"]);
  });
});

describe("the machine's own addresses", () => {
  const entry = (...where: string[]) => ({ actions: ["fetch"], where });
  const chainOf = (entries: object) => openToken(tokenOf({ entries }));
  function passes(entries: object, url: string, observe = false) {
    const head = headOf(new Request(url), {});
    return !unnamedService(chainOf(entries), head.url, unreadArgs(head), observe);
  }

  test.each([
    "localhost",
    "a.localhost",
    "127.9.9.9",
    "0x7f.1",
    "0.0.0.0",
    "[::]",
    "[::1]",
    "[::ffff:127.0.0.1]",
    "169.254.1.1",
    "[fe80::1]",
  ])("%s does not pass on an entry that allows any URL", (host) => {
    expect(passes({ allow: [entry()] }, `http://${host}:5000/`)).toBe(false);
    expect(passes({ allow: [entry("url prefix http://")] }, `http://${host}:5000/`)).toBe(false);
  });

  test("one passes by a rule that names it, or by a human", () => {
    const allow = [entry(), entry("url prefix http://localhost:5000")];
    expect(passes({ allow }, "http://example.test/")).toBe(true);
    expect(passes({ allow }, "http://localhost:5000/a")).toBe(true);
    expect(passes({ allow }, "http://localhost:50001/a")).toBe(false);
    expect(passes({ ask: [entry()] }, "http://localhost:5000/")).toBe(true);
    expect(passes({ ask: [entry()] }, "http://localhost:5000/", true)).toBe(false);
  });

  test("a relay starts only for a named port, and a host with no port goes to the proxy", () => {
    const loopback = (...where: string[]) => loopbackOf(chainOf({ ask: [entry(...where)] }), scratchFolder());
    expect(loopback()).toEqual({ env: expect.objectContaining({ NO_PROXY: "localhost,127.0.0.1,::1,0.0.0.0" }) });
    expect(loopback("url host localhost")).toEqual({
      env: expect.objectContaining({ NO_PROXY: "127.0.0.1,::1,0.0.0.0" }),
    });
    if (process.platform === "linux") expect(loopback("url prefix http://127.0.0.1:5000/").relay).toBeDefined();
  });
});
