/** Running a gate: starting and stopping it, TLS, its pages and its notifications. */
import { Server } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { authenticate, RemoteGate, remoteClerk, revokeKey, signApproval } from "../../src/index.js";
import { deskWithKeys, expectFailure } from "../cli/story.js";
import { finished, newDesk } from "../support/cli.js";
import { codeOf, MINUTE, root } from "../support/core.js";
import { recorder, recordRevocation } from "../support/custody.js";
import { needs } from "../support/programs.js";
import { startGate } from "../support/served.js";
import { ASKS_ALICE, alice, bodyOf, eventually, headOf, proofNow, servedHere, socketTo, tokenNow } from "./support.js";

const ROOT = `--root ${root.did}`;

test("it prints its URL on loopback and nothing else, and ends with status 0 on SIGINT", async () => {
  const desk = newDesk();
  await desk.ok("audit init");
  const child = desk.start(`serve --listen 0 ${ROOT}`);
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdout.once("data", () => child.kill("SIGINT"));
  const { status, stdout, stderr } = await finished(child);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\n$/)]);
  expect(stderr).not.toContain("warning");
});

test.for([
  [ROOT, "--listen is required"],
  ["--listen 0", "--root is required"],
  [`--listen 0 ${ROOT} --ledger missing.db`, "missing.db"],
  [`--listen 0 ${ROOT} --revocations missing.jsonl`, "missing.jsonl"],
  [`--listen 0 ${ROOT} --max-age none`, "--max-age none"],
  [`--listen 0 ${ROOT} --tls-cert junk`, "give both"],
  [`--listen 0 ${ROOT} --tls-cert junk --tls-key junk`, "cannot be used"],
  [`--listen 0 ${ROOT} --tls-cert empty --tls-key empty`, "cannot be used"],
  [`--listen TAKEN ${ROOT}`, "cannot listen"],
])("serve %s does not start", async ([flags, cause]) => {
  const [desk, { port }] = [newDesk(), new URL((await servedHere()).url)];
  desk.write("junk", "junk");
  desk.write("empty", "");
  await desk.ok("audit init");
  const child = desk.start(`serve ${flags.replace("TAKEN", port)}`);
  child.stdout.once("data", () => child.kill());
  expectFailure(await finished(child), 2, cause);
});

test("on SIGTERM it answers what it has accepted, and takes nothing new", async () => {
  const gate = await startGate(newDesk(), ROOT);
  const [busy, idle, body] = [
    await socketTo(gate.url),
    await socketTo(gate.url),
    bodyOf({ proof: proofNow(tokenNow()) }),
  ];
  busy.socket.write(headOf("/v1/calls", body.length, "expect: 100-continue\r\n"));
  await eventually(() => expect(busy.heard()).toContain("100 Continue"));
  const ended = gate.stop();
  expect(await idle.closed).toBe("");
  await expect(socketTo(gate.url)).rejects.toThrow("ECONNREFUSED");
  busy.socket.write(body);
  expect(await busy.closed).toMatch(/200 OK[\s\S]*"ok":true,"record":2/);
  expect((await ended).status).toBe(0);
});

test("it refuses plain HTTP on any address but loopback, unless TLS ends in front", async () => {
  // Whatever address it asks for, it gets loopback.
  const { listen } = Server.prototype;
  const spy = vi.spyOn(Server.prototype, "listen").mockImplementation(function (this: Server) {
    return listen.call(this, { port: 0, host: "127.0.0.1" });
  });
  onTestFinished(() => spy.mockRestore());
  const warningsAt = async (host: string) => (await servedHere({ listen: { host, port: 0 } })).warnings;
  for (const host of ["0.0.0.0", "::"]) {
    await expect(warningsAt(host)).rejects.toThrow("plain HTTP");
    expect((await servedHere({ listen: { host, port: 0 }, behindTls: true })).warnings).toEqual([]);
  }
  for (const host of ["127.0.0.1", "::1", "localhost"]) expect(await warningsAt(host)).toEqual([]);
});

test.runIf(needs("openssl"))("it serves TLS from files, and a client must trust the certificate", async () => {
  const desk = newDesk();
  await desk.sh(`for name in gate other; do openssl req -x509 -newkey ed25519 -nodes -subj /CN=$name \
    -addext subjectAltName=IP:127.0.0.1 -keyout $name.key -out $name.crt; done`);
  const gate = await startGate(desk, `${ROOT} --tls-cert gate.crt --tls-key gate.key`);
  expect(gate.url).toMatch(/^https:/);
  const input = JSON.stringify(proofNow(tokenNow()));
  const verify = (flags: string, ca?: string) =>
    desk.json(`verify - ${flags}`, { input, env: { NODE_EXTRA_CA_CERTS: ca && desk.path(ca) } });
  const untrusted = { exit: 2, error: { message: expect.stringContaining("certificate") } };
  for (const flags of [`--record ${gate.flags}`, `${ROOT} --revocations ${gate.url}/v1/revocations`]) {
    expect(await verify(flags)).toMatchObject(untrusted);
    expect(await verify(flags, "gate.crt")).toMatchObject({ exit: 0 });
  }
  expect(await verify(`--record ${gate.flags.replace("https", "http")}`)).toMatchObject({ exit: 2 });
  await expect(startGate(desk, `${ROOT} --tls-cert gate.crt --tls-key other.key`)).rejects.toThrow("cannot be used");
  expect((await gate.stop()).status).toBe(0);
});

test("/healthz fails once the gate cannot decide", async () => {
  const gate = await servedHere();
  expect(await gate.get("/healthz")).toBe("ok\n");
  await recordRevocation(gate.ledger, revokeKey(root, recorder.did, { now: Date.now() }), alice, Date.now());
  expect((await fetch(`${gate.url}/healthz`)).status).toBe(503);
  expect(await gate.client.admit({ proof: proofNow(tokenNow()) })).toMatchObject({ error: { kind: "CannotDecide" } });
});

test("/metrics counts in Prometheus's format, with no sender's text", async () => {
  const [gate, mark] = [await servedHere(), 'zebra"} 1\n'];
  await gate.client.admit({ proof: proofNow(tokenNow(), { action: mark, args: { mark } }) });
  await gate.client.admit({ proof: proofNow(tokenNow({ action_scope: ["status"] }), { action: mark }) });
  await gate.post("/v1/calls?zebra", { unread: { code: mark, message: mark } });
  await gate.post("/v1/calls", { unread: { code: "malformed", message: mark } });
  await gate.get("/zebra");
  const text = await gate.get("/metrics");
  expect(text).not.toMatch(/zebra|did:/);
  for (const line of text.trimEnd().split("\n"))
    expect(line).toMatch(/^(?:# (?:HELP|TYPE) \w+ .+|\w+(?:\{\w+="[\w/]+"(?:,\w+="[\w/]+")*\})? [\d.e-]+)$/);
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'trustchain_verdicts_total{verdict="allowed",recorded="true"} 1',
      'trustchain_verdicts_total{verdict="action_not_allowed",recorded="true"} 1',
      'trustchain_requests_total{route="/v1/calls",status="403"} 2',
      'trustchain_requests_total{route="other",status="404"} 1',
    ]),
  );
});

describe("--on-request", () => {
  test("gets each waiting call once, as approve lists it, and a retry is no news even after a restart", async () => {
    const [desk, token] = [deskWithKeys(), tokenNow(ASKS_ALICE)];
    const gate = await startGate(desk, `${ROOT} --on-request 'cat >> chat'`);
    const client = new RemoteGate({ url: gate.url, gateKey: gate.key });
    const call = (note: string, action = "deploy") =>
      client.admit({ proof: proofNow(token, { action, args: { note } }) });
    const note = "$(touch hacked)\n'\"";
    await call(note);
    const { pending } = await desk.json(`approve --pending --key root ${gate.flags}`);
    await Promise.all([call(note), call("other"), call("other"), call("other"), call("allowed", "status")]);
    await gate.stop();
    const again = await gate.restart();
    expect(codeOf(await call(note))).toBe("approval_required");
    await again.stop();
    const told = desk
      .read("chat")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(told.map(({ call }) => call.args.note)).toEqual([note, "other"]);
    expect([told[0], desk.exists("hacked")]).toEqual([pending[0], false]);
  });

  test.for(["approve", "deny"])(
    "runs again when a call waits anew, after an answer to %s has run out",
    async (decision) => {
      vi.useFakeTimers({ toFake: ["Date"] });
      onTestFinished(() => void vi.useRealTimers());
      const told: number[] = [];
      const gate = await servedHere({
        onRequest: { command: "true", input: ({ record }) => String(told.push(record)) },
      });
      const token = tokenNow(ASKS_ALICE);
      const call = async () => (await gate.client.admit({ proof: proofNow(token) })).record;
      const first = await call();
      const proof = authenticate(proofNow(token), [root.did]);
      const answer = signApproval(alice, proof, { now: Date.now(), ttl: MINUTE, deny: decision === "deny" });
      await (await remoteClerk(gate.as())).store(answer);
      vi.setSystemTime(Date.now() + 2 * MINUTE);
      const [anew] = [await call(), await call()];
      await gate.close();
      expect(told).toEqual([first, anew]);
    },
  );

  test("cannot delay or change a verdict, and its failures are told", async () => {
    const [desk, token] = [newDesk(), tokenNow(ASKS_ALICE)];
    const command = `echo >> ${desk.path("started")}; until [ -e ${desk.path("go")} ]; do sleep 0.05; done; echo no chat >&2; exit 9`;
    let count = 0;
    const input = () => {
      if (++count === 6) throw new Error("no input");
      return "{}";
    };
    const gate = await servedHere({ onRequest: { command, input } });
    for (let n = 0; n < 6; n++)
      expect(codeOf(await gate.client.admit({ proof: proofNow(token, { args: { n } }) }))).toBe("approval_required");
    await eventually(() => expect(desk.read("started")).toBe("\n".repeat(4)));
    desk.write("go", "");
    await eventually(async () =>
      expect(await gate.get("/metrics")).toContain('notifications_total{result="failed"} 6'),
    );
    expect(gate.warnings).toContain("the on-request command for record 2 exited with status 9: no chat");
    expect(gate.warnings).toContain("the on-request command for record 7 was not run: no input");
  });
});

test("only a command that speaks HTTP loads it", async () => {
  const [desk, gate] = [deskWithKeys(), await servedHere()];
  const spy = desk.write(
    "spy.cjs",
    'process.on("exit", () => require("fs").writeFileSync("loaded", process.moduleLoadList.join()));',
  );
  const loadsHttp = async (line: string) => {
    const input = JSON.stringify(proofNow(tokenNow()));
    const ran = await desk.run(line, { input, env: { NODE_OPTIONS: `--require ${spy}` } });
    expect(ran.status, ran.stderr).toBe(0);
    return /NativeModule (?:https?|_http_\w+)\b/.test(desk.read("loaded"));
  };
  await desk.ok("audit init");
  for (const line of [
    "verify - --root root --record",
    "audit --root root",
    "exec --root root --proof - --action deploy -- true",
  ])
    expect(await loadsHttp(line), line).toBe(false);
  expect(await loadsHttp(`verify - --record --gate ${gate.url} --gate-key ${recorder.publicKey}`)).toBe(true);
});
