/** Each real agent with what a run would give it, but with the stage's proxy in place of the run's. */
import { describe, expect, test, vi } from "vitest";
import { needs } from "../../support/programs.js";
import { hasTerminal } from "../../support/terminal.js";
import { CAST } from "../cast.js";
import { hasAgents, newStage } from "../stage.js";
import { newHome, provided, sandboxOf } from "./home.js";

const ON_A_TERMINAL = {
  "claude-code": "claude go",
  codex: "codex go",
  gemini: "gemini --yolo -m gemini-2.5-pro -i go",
};

describe.runIf(hasAgents() && hasTerminal() && needs("bwrap")).each(Object.keys(CAST))("%s", (name) => {
  test.each(["byKey", "bySubscription"])(
    "%s: it starts with no question, and asks only for its model's URLs",
    async (kind) => {
      const { files, env, shell } = { ...CAST[name], ...CAST[name][kind] };
      const desk = newHome(files, env);
      const stage = await newStage(desk, [shell("echo $((6 * 7))-ran")]);
      const given = await provided(desk, name);
      const written = Object.entries(given.files).map(([path, text]) => desk.write(`private/${path}`, text));
      const fixed = written.filter((path) => !path.endsWith(".claude.json")).map((path) => `--ro-bind ${path} ${path}`);
      const proxied = { HTTPS_PROXY: stage.proxy, SSL_CERT_FILE: stage.env.NODE_EXTRA_CA_CERTS };
      Object.assign(stage.env, given.env, proxied, { HOME: desk.path("private") });

      const words = sandboxOf(name)
        .command(ON_A_TERMINAL[name].split(" "))
        .map((word) => `'${word}'`);
      const confined = `exec bwrap --dev-bind / / --unshare-pid --proc /proc --die-with-parent ${fixed.join(" ")}`;
      const terminal = stage.terminal(`${confined} ${words.join(" ")}`);
      await vi.waitFor(() => expect(stage.heard(), terminal.text).toContain("42-ran"), {
        timeout: 40_000,
        interval: 300,
      });

      const prefixes = sandboxOf(name).modelUrls();
      for (const { url, headers } of stage.requests()) {
        expect(
          prefixes.some((prefix) => url.startsWith(prefix)),
          url,
        ).toBe(true);
        expect(JSON.stringify(headers).includes(given.login.placeholder), url).toBe(given.login.covers(new URL(url)));
        expect(headers.upgrade).toBeUndefined();
      }
    },
  );
});
