// What `trustchain run` costs, beside the sandbox runtime alone. It needs Linux, the runtime's programs, curl and openssl.
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { medians, ratio, row } from "./measure.js";
import { BIN, ENV } from "./workload.js";

const RUNTIME = fileURLToPath(new URL("../node_modules/.bin/srt", import.meta.url));
const REQUESTS = 500;
const IN_FLIGHT = 16;
const GIGABYTE = 1024 ** 3;
const MOST_MEGABYTES = 300;

/** A project with a token for these URLs, and the words that start a command in either sandbox. */
function project(folder, urls = [], more = {}) {
  const top = realpathSync(mkdtempSync(join(folder, "sandbox-")));
  const [cwd, HOME, TRUSTCHAIN_HOME] = ["project", "user", "home"].map((name) => join(top, name));
  for (const path of [cwd, HOME]) mkdirSync(path);
  const options = { cwd, env: { ...ENV, HOME, TRUSTCHAIN_HOME, ...more } };
  const file = (name, value) => {
    writeFileSync(join(top, name), JSON.stringify(value));
    return join(top, name);
  };
  const allow = [
    { actions: ["shell"], where: "sandboxed = true" },
    { actions: ["read", "write"], where: `path under ${cwd}` },
    { actions: ["read"], where: `path under ${process.execPath}` },
    ...urls.map((url) => ({ actions: ["fetch"], where: [`url prefix ${url}/`, "writes = false"] })),
  ];
  const token = join(top, "coder.token");
  for (const words of [
    ["keygen", "root", "--no-passphrase"],
    ["keygen", "coder", "--no-passphrase"],
    ["delegate", "--key", "root", "--to", "coder", "--grant", file("grant.json", { version: 1, allow }), "-o", token],
  ])
    execFileSync(process.execPath, [BIN, ...words], { ...options, stdio: "pipe" });
  const settings = file("runtime.json", {
    network: { allowedDomains: ["127.0.0.1"], deniedDomains: [], tlsTerminate: {} },
    filesystem: { denyRead: [HOME], allowWrite: [cwd], denyWrite: [] },
  });
  const run = [BIN, "run", "--token", token, "--root", "root", "--"];
  return { options, run, runtime: [RUNTIME, "--settings", settings, "--"] };
}

/** A shell that stays in its sandbox. `ask` resolves with a command's last line, and rejects unless it exits 0. */
function shellIn(sandbox, options) {
  const child = execFile(process.execPath, [...sandbox, "bash"], options);
  child.stderr.pipe(process.stderr);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    pid: child.pid,
    async ask(command) {
      child.stdin.write(`said=$(${command}); echo "$? \${said##*$'\\n'}"\n`);
      const { value = "" } = await lines.next();
      if (!value.startsWith("0 ")) throw new Error(`this failed in the sandbox: ${command}`);
      return value.slice(2);
    },
    close: () => Promise.all([once(child, "close"), child.stdin.end()]),
  };
}

/** The same answers over HTTP and HTTPS. `env` makes Node trust the certificate. */
async function serve(folder, answer) {
  const cwd = mkdtempSync(join(folder, "tls-"));
  const line =
    "req -x509 -newkey ed25519 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert";
  execFileSync("openssl", line.split(" "), { cwd, stdio: "pipe" });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  const servers = { http: http.createServer(answer), https: https.createServer({ key, cert }, answer) };
  const urls = [];
  for (const [scheme, server] of Object.entries(servers)) {
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    urls.push(`${scheme}://127.0.0.1:${server.address().port}`);
  }
  return { urls, env: { NODE_EXTRA_CA_CERTS: join(cwd, "cert") } };
}

/** With `--noproxy ''`, curl goes to the proxy as it would for any other host. */
const CURL = "curl --silent --no-progress-meter --fail --fail-early --noproxy ''";

export async function runHook(folder) {
  const { options, run } = project(folder);
  const shell = shellIn(run, options);
  writeFileSync(join(options.cwd, "empty.cjs"), "");
  const event = (number) => ({
    hook_event_name: "PreToolUse",
    session_id: "bench",
    tool_use_id: `call-${number}`,
    cwd: options.cwd,
    tool_name: "Bash",
    tool_input: { command: "git status" },
  });
  const works = {
    empty: () => shell.ask(`NODE_EXTRA_CA_CERTS= ${process.execPath} empty.cjs`),
    hook: (number) => shell.ask(`sh -c '"$TRUSTCHAIN_RUN/hook" claude-code' <<<'${JSON.stringify(event(number))}'`),
  };
  const time = await medians(works, { runs: 60, warmUp: 5 });
  await shell.close();
  ratio("One hook event inside `run`, whole line", time.hook, "an empty `node`", time.empty, 0.75);
}

export async function runStart(folder) {
  const { options, run, runtime } = project(folder);
  const start = (sandbox) => () => execFileSync(process.execPath, [...sandbox, "true"], options);
  const time = await medians({ run: start(run), runtime: start(runtime) }, { runs: 20, warmUp: 2 });
  ratio("`trustchain run -- true`", time.run, "the runtime's own command", time.runtime, 1.5);
}

export async function runRequests(folder) {
  const { urls, env } = await serve(folder, (_, response) => response.end("hello"));
  const { options, run, runtime } = project(folder, urls, env);
  const ours = shellIn(run, options);
  // The runtime puts stand-ins into its current folder, which the run would report.
  const floor = shellIn(runtime, { ...options, cwd: mkdtempSync(join(folder, "floor-")) });
  for (const url of urls) {
    const line = `${CURL} --parallel --parallel-immediate --parallel-max ${IN_FLIGHT} '${url}/[1-${REQUESTS}]'`;
    const time = await medians({ ours: () => ours.ask(line), floor: () => floor.ask(line) }, { runs: 9, warmUp: 2 });
    const work = `${REQUESTS} small requests over ${url.split(":")[0].toUpperCase()}, ${IN_FLIGHT} at a time`;
    ratio(work, time.ours, "the runtime's proxy alone", time.floor, 2);
  }
  await Promise.all([ours.close(), floor.close()]);
}

export async function runDownload(folder) {
  const chunk = Buffer.alloc(1024 ** 2);
  const chunks = Array(GIGABYTE / chunk.length).fill(chunk);
  const { urls, env } = await serve(folder, (_, response) => Readable.from(chunks).pipe(response));
  const { options, run, runtime } = project(folder, urls, env);
  const peak = async (sandbox) => {
    const shell = shellIn(sandbox, options);
    const size = await shell.ask(`${CURL} --output /dev/null --write-out '%{size_download}' ${urls.at(-1)}/`);
    if (Number(size) !== GIGABYTE) throw new Error(`the download had ${size} bytes`);
    const [, kilobytes] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${shell.pid}/status`, "utf8"));
    await shell.close();
    return Math.round((kilobytes * 1024) / 1e6);
  };
  const ours = await peak(run);
  const floor = await peak(runtime);
  const target = `${MOST_MEGABYTES} MB, ${ours < MOST_MEGABYTES ? "met" : "missed"}`;
  const against = `the runtime's proxy alone: ${floor} MB`;
  row("Peak memory of `run` in a 1 GB download", `${ours} MB`, against, `${(ours / floor).toFixed(2)} ×`, target);
}
