/**
 * Runs the built command line inside the test's own process, which is far cheaper than starting Node. The bundle is
 * evaluated again for each run, so no module state passes from one run to the next.
 */
import { EventEmitter } from "node:events";
import promises, { type FileHandle } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Readable, Writable } from "node:stream";
import { BUNDLES, bundleFile, wrappedFile } from "./build.js";

type Environment = Record<string, string | undefined>;

function collector() {
  const chunks: Buffer[] = [];
  const stream = new Writable({
    write(chunk, _encoding, done) {
      chunks.push(chunk);
      done();
    },
  });
  return { stream, text: () => String(Buffer.concat(chunks)) };
}

/** Input arrives in pieces of a pipe's size, as it would from another process. */
function* pieces(input: Buffer) {
  for (let at = 0; at < input.length; at += 65_536) yield input.subarray(at, at + 65_536);
}

function setEnvironment(env: Environment) {
  for (const name of Object.keys(process.env)) if (env[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

/** What the bundle sees as `process`. It has its own arguments, streams, listeners and exit status. */
function standIn(own: object) {
  const needsProcess = () => {
    throw new Error("this command needs a process of its own: run it with { process: true }");
  };
  const target = Object.assign(new EventEmitter(), { exitCode: undefined, exit: needsProcess }, own);
  return new Proxy(target, { get: (_, name) => (name in target ? target[name] : process[name]) });
}

/** The end of a process closes its files. This notes what a run opens, so that its end can do the same. */
function notingFiles(handles: FileHandle[]) {
  const open = async (...args: Parameters<typeof promises.open>) => {
    const handle = await promises.open(...args);
    handles.push(handle);
    return handle;
  };
  return { ...promises, open };
}

/** The working directory and the environment are the test process's own, so runs must not overlap. */
export async function runInProcess(words: readonly string[], input: string | Buffer, env: Environment, cwd: string) {
  const name = words[0] === "verify" ? BUNDLES.verify : BUNDLES.all;
  const [file, stdout, stderr] = [bundleFile(name), collector(), collector()];
  const stdin = Readable.from(pieces(Buffer.from(input)), { objectMode: false });
  const own = standIn({
    argv: [process.execPath, file, ...words],
    stdin,
    stdout: stdout.stream,
    stderr: stderr.stream,
  });
  const load = createRequire(file);
  const handles: FileHandle[] = [];
  const replaced = { "node:process": own, "node:fs/promises": notingFiles(handles) };
  const require = (id: string) => replaced[id] ?? load(id);
  const before = { env: { ...process.env }, cwd: process.cwd() };
  process.chdir(cwd);
  setEnvironment(env);
  try {
    const module = { exports: {} as { finished: Promise<void> } };
    load(wrappedFile(name))(own, module, require, file, dirname(file));
    if (!module.exports.finished) throw new Error(`${file} must export the promise of its run as "finished"`);
    await module.exports.finished;
    own.emit("exit");
  } finally {
    setEnvironment(before.env);
    process.chdir(before.cwd);
    await Promise.all(handles.map((handle) => handle.close()));
  }
  return { status: own.exitCode ?? 0, signal: null, stdout: stdout.text(), stderr: stderr.text() };
}
