/** Drives Debian's Firefox over WebDriver BiDi. Playwright needs a build of its own, or commands that this one lacks. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import WebSocket from "ws";

export async function startFirefox() {
  const profile = mkdtempSync(join(tmpdir(), "trustchain-firefox-"));
  // With no name look-ups, Firefox cannot reach its own services either.
  writeFileSync(join(profile, "user.js"), 'user_pref("network.dns.disabled", true);\n');
  const child = spawn("firefox-esr", ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"], {
    env: { PATH: process.env.PATH, HOME: profile },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  const address = await new Promise<string>((resolve, reject) => {
    let said = "";
    child.stderr.on("data", (chunk) => {
      said += chunk;
      const found = /listening on (ws:\S+)\n/.exec(said);
      if (found) resolve(found[1]);
    });
    exited.then(() => reject(new Error(`Firefox did not start: ${said}`)));
  });
  const socket = new WebSocket(`${address}/session`);
  await once(socket, "open");
  const [waiting, events] = [[], []];
  socket.on("message", (data) => {
    const message = JSON.parse(String(data));
    if (message.type === "event") events.push(message.params);
    else waiting[message.id](message);
  });
  const send = (method: string, params: object): Promise<ReturnType<typeof JSON.parse>> =>
    new Promise((resolve, reject) => {
      const id = waiting.push(({ result, message }) => (result ? resolve(result) : reject(new Error(message)))) - 1;
      socket.send(JSON.stringify({ id, method, params }));
    });
  await send("session.new", { capabilities: {} });
  const stop = async () => {
    await send("browser.close", {});
    await exited;
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  };
  return { send, events, stop };
}

/** Gives the few methods of a Playwright page that tests use in both browsers. A request or a log entry fails the test. */
export function useFirefox() {
  let firefox: Awaited<ReturnType<typeof startFirefox>>;
  beforeAll(async () => {
    firefox = await startFirefox();
  }, 120_000);
  afterAll(() => firefox?.stop(), 60_000);
  return async (path: string, { viewport }) => {
    const [{ send, events }, url] = [firefox, pathToFileURL(path).href];
    const { context } = await send("browsingContext.create", { type: "tab" });
    await send("session.subscribe", { events: ["log.entryAdded", "network.beforeRequestSent"], contexts: [context] });
    onTestFinished(async () => {
      await send("browsingContext.close", { context });
      // Firefox draws list markers with a font of its own, which it loads from a data URL.
      const isOwn = ({ request }) => request?.url === url || request?.url.startsWith("data:font/");
      expect(events.splice(0).filter((event) => !isOwn(event))).toEqual([]);
    });
    await send("browsingContext.setViewport", { context, viewport });
    await send("browsingContext.navigate", { context, url, wait: "complete" });
    const page = {
      async evaluate(work: (value) => unknown, value?: unknown) {
        const expression = `JSON.stringify((${work})(${JSON.stringify(value)}) ?? null)`;
        const ran = await send("script.evaluate", { expression, target: { context }, awaitPromise: false });
        if (ran.exceptionDetails) throw new Error(ran.exceptionDetails.text);
        return JSON.parse(ran.result.value);
      },
      async pdf(_options: { format: "A4" }) {
        const { data } = await send("browsingContext.print", { context, page: { width: 21, height: 29.7 } });
        return Buffer.from(data, "base64");
      },
    };
    return { page };
  };
}
