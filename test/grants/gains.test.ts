/** What one grant gives beyond another. */
import { expect, test } from "vitest";
import { gainsOver } from "../../src/grants/gains.js";
import { parseGrantFile } from "../../src/index.js";

const reading = { actions: ["read"], class: "reversible", where: ["path under /app"] };
const OLD = {
  version: 1,
  ttl: "1d",
  max_uses: 9,
  allow: [reading],
  ask: [{ actions: ["fetch"] }],
  deny: [{ actions: ["read", "write"], where: "path matches **/.env" }],
};

test.each<[object, string[]]>([
  [{ ttl: "1h", intent: "other", budget: 1, ask: undefined }, []],
  [
    { allow: [{ ...reading, where: [...reading.where, "sandboxed=true"] }], deny: [{ actions: ["read", "write"] }] },
    [],
  ],
  [{ allow: [reading, { actions: ["fetch"] }], ask: undefined }, ["allow fetch"]],
  [{ allow: [{ ...reading, where: "path under /app/link" }] }, ["allow read where path under /app/link"]],
  [{ allow: [{ ...reading, class: "read" }] }, ["a milder class for read"]],
  [{ ask: [{ actions: ["fetch", "shell"] }] }, ["ask shell"]],
  [{ deny: [{ ...OLD.deny[0], actions: ["write"] }] }, ["no longer: deny read where path matches **/.env"]],
  [{ ttl: "30d", depth: 1 }, ["a longer life: 30d", "more hops: depth 1"]],
  [{ not_before: "2999-01-01T00:00:00Z" }, [expect.stringContaining("until 2999-01-02")]],
  [{ max_uses: undefined, no_decay: true }, ["no longer: max_uses", "decay: false"]],
  [{ require_approval: "fetch", approvers: "other" }, [expect.stringMatching(/^approvers: .*other/)]],
])("%j gains %j", async (change, gains) => {
  const old = await parseGrantFile(JSON.stringify(OLD));
  expect(gainsOver(old, await parseGrantFile(JSON.stringify({ ...OLD, ...change })))).toEqual(gains);
});
