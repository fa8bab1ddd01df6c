/** Real programs in a real run, speaking to servers on loopback. */
import { createHash } from "node:crypto";
import type { ServerResponse } from "node:http";
import { describe, expect, test } from "vitest";
import { finished } from "../../support/cli.js";
import { linesOf, opened } from "../../support/custody.js";
import { needs } from "../../support/programs.js";
import { newSite } from "./network-servers.js";

const NODE = process.execPath;

describe.runIf(needs("bwrap", "socat", "curl", "openssl"))("a run's requests", () => {
  test("each is decided and recorded before it is sent", async () => {
    const site = await newSite();
    const plain = await site.serve("http");
    const secure = await site.serve("https");
    await site.grant([plain, secure].map(({ url }) => [`url prefix ${url}/open/`, "writes = false"]));
    const { stdout } = await site.run(`
      curl -s ${plain.url}/open/@a%2Fb
      curl -s ${secure.url}/open/b
      ${NODE} -e 'fetch("${secure.url}/open/c").then((answer) => answer.text()).then(console.log)'
      curl -s -w '%{http_code}\n' -d hello ${secure.url}/open/d
      curl -s -w '%{http_code}\n' ${plain.url}/open/%252e%252e/closed
      curl -s -w '%{http_code}\n' --path-as-is ${secure.url}/open/../closed
      curl -s -w '%{http_code}\n' -X GET -d hello ${plain.url}/open/e
      curl -s -w '%{http_code}\n' -H 'Connection: upgrade' -H 'Upgrade: websocket' ${plain.url}/open/f`);
    expect(stdout).toMatch(/^(?:served\n+){3}trustchain refused this call.*"writes" may not be true/);
    expect(stdout).toContain("could read this URL as another path");
    expect(stdout.match(/^403$/gm)).toHaveLength(5);
    expect([...plain.seen, ...secure.seen].map(({ url }) => url)).toEqual(["/open/@a%2Fb", "/open/b", "/open/c"]);
    const requests = await site.requests();
    expect(requests.map(({ status }) => status)).toEqual([...Array(3).fill("HTTP 200"), ...Array(5)]);
    expect(requests[1].args).toEqual({ url: `${secure.url}/open/b`, method: "GET", writes: false, sandboxed: true });
    expect(requests[3].args).toMatchObject({
      writes: true,
      sha256: createHash("sha256").update("hello").digest("hex"),
    });
    expect([...new Set(requests.map(({ run }) => run))]).toEqual([expect.stringMatching(/^[0-9a-f]{64}$/)]);
  });

  test("a secret in a URL reaches the server, and no record of the run or the request", async () => {
    const site = await newSite();
    const { url, seen } = await site.serve("http");
    await site.grant([[`url prefix ${url}/open`]]);
    const query = `?key=ghp_${"Dummy1".repeat(6)}`;
    await site.run(`curl -s -H 'Authorization: Bearer Dummy1' '${url}/open${query}' '${url}/closed${query}'`);
    expect(seen.map(({ url }) => url)).toEqual([`/open${query}`]);
    expect((await site.requests()).map(({ args }) => args.url)).toEqual(
      Array(2).fill(expect.stringMatching(/\?key=ghp_masked_[\da-f]{32}$/)),
    );
    expect(await site.desk.ok("audit export")).not.toContain("Dummy1");
  });

  test("with no --wait a write waits in the ledger, and its approval covers that body once", async () => {
    const site = await newSite();
    const { url, seen } = await site.serve("https");
    await site.grant([], [[`url prefix ${url}/`]]);
    const { stdout } = await site.run(`curl -s -d one ${url}/`);
    const { seq } = await site.held();
    expect(stdout).toContain(`trustchain approve --pending --request ${seq}`);
    await site.answer(seq);
    const again = await site.run(
      `for body in two one one; do curl -so /dev/null -w '%{http_code} ' -d $body ${url}/; done`,
    );
    expect(again.stdout).toBe("403 200 403 ");
    expect(seen.map(({ body }) => String(body))).toEqual(["one"]);
  });

  test("a held request hears a denial, and one whose client left is never sent", async () => {
    const site = await newSite();
    const { url, seen } = await site.serve("http");
    await site.grant([], [[`url prefix ${url}/`]]);
    const ran = site.run(`curl -s -m 0.5 -d one ${url}/; curl -s -d two ${url}/`, ["--wait", "1m"]);
    const first = await site.held();
    const second = await site.held(first.seq);
    await site.answer(first.seq);
    await site.answer(second.seq, "--deny");
    expect((await ran).stdout).toContain("denied");
    expect(seen).toEqual([]);
    expect((await site.requests()).map(({ verdict }) => verdict)).not.toContain("allowed");
  });

  test("a credential goes only into the header, to its host, over TLS", async () => {
    const site = await newSite();
    const other = await site.serve("https");
    const plain = await site.serve("http");
    const own = await site.serve("https", ({ url }, response) =>
      response.writeHead(url === "/away" ? 302 : 200, { location: other.url }).end(),
    );
    await site.grant([own, other, plain].map(({ url }) => [`url prefix ${url}/`]));
    const flags = ["--credential", `KEY=127.0.0.1:${own.port},127.0.0.1:${plain.port}`];
    const script = `echo -n $KEY; ask() { curl -s -o /dev/null -H "Authorization: Bearer $KEY" "$@"; }
      ask -H "X-Note: $KEY" -d $KEY ${own.url}/?$KEY; ask --location-trusted ${own.url}/away; ask ${plain.url}`;
    const { stdout: placeholder } = await site.run(script, flags, { KEY: "dummy-secret" });
    expect(own.seen.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill("Bearer dummy-secret"));
    const [{ url, headers, body }] = own.seen;
    expect([url, headers["x-note"], String(body)]).toEqual([`/?${placeholder}`, placeholder, placeholder]);
    for (const { seen } of [other, plain]) expect(seen[0].headers.authorization).toBe(`Bearer ${placeholder}`);
    const log = await linesOf(await opened(site.desk.path("home/ledger.db")));
    expect(placeholder + log.join()).not.toContain("dummy-secret");
  });

  test("responses stream, and a request with no response ends as an error", async () => {
    const site = await newSite();
    let stream: ServerResponse;
    const { url } = await site.serve("https", ({ url }, response) => {
      if (url === "/broken") return response.destroy();
      stream = response;
      response.write("first\n");
    });
    await site.grant([[`url prefix ${url}/`]]);
    const child = site.start(`curl -sN ${url}/stream; curl -so /dev/null ${url}/broken`);
    child.stdout.once("data", () => stream.end("last\n"));
    expect((await finished(child)).stdout).toBe("first\nlast\n");
    expect((await site.requests()).map(({ status }) => status)).toEqual(["HTTP 200", "error"]);
  });

  test("only named servers of the machine are reached, and the sandbox's own ports stay its own", async () => {
    const site = await newSite();
    const unnamed = await site.serve("http");
    const named = await site.serve("http", (_, response) => response.writeHead(302, { location: unnamed.url }).end());
    await site.grant([[], [`url prefix ${named.url}/`]], [], [["method = DELETE"]]);
    const own = `require("http").createServer((_, r) => r.end("own")).listen(0, "127.0.0.1", function () {
      require("child_process").exec("curl -s 127.0.0.1:" + this.address().port, (_, text) => { console.log(text); process.exit() }) })`;
    const { stdout } = await site.run(`
      ${NODE} -e '${own}'
      curl -sL --noproxy '' ${named.url}/redirect
      curl -s -H 'X-HTTP-Method-Override: DELETE' ${named.url}/override
      curl -s --noproxy '' --proxytunnel ${named.url}/tunnel || echo no tunnel
      curl -s --noproxy '' -x "\${HTTP_PROXY/http/socks5h}" ${named.url}/socks || echo no socks`);
    expect(stdout).toMatch(
      /^own\n.*no rule of the token names this URL.*taken in another way.*no tunnel\nno socks\n$/s,
    );
    expect([...named.seen, ...unnamed.seen].map(({ url }) => url)).toEqual(["/redirect"]);
  });

  test("a body past the limit is refused before it is read", async () => {
    const site = await newSite();
    const { url, seen } = await site.serve("http");
    await site.grant([[`url prefix ${url}/`]]);
    const { stdout } = await site.run(`truncate -s 300M /tmp/big; curl -s -T /tmp/big ${url}/`);
    expect(stdout).toContain("at most 256 MiB");
    expect(seen).toEqual([]);
  });
});
