/** What the guard does with all that is not a tool call. No token speaks of these, so the operator does. */

import { quote, Refusal } from "../../../core/base/refusal.js";
import { foldName, lookalikes } from "../../../core/caveats/rules/fold.js";
import { field, isList, isObject, type JsonObject } from "../../../core/json/value.js";
import { without } from "../protocol/proof.js";
import { CALL, LISTEN, type Reply, type Request } from "../protocol/rpc.js";

/** These keep a connection going, and give away nothing but the list of tools. */
const ALWAYS = [
  "initialize",
  "server/discover",
  "ping",
  "tools/list",
  "logging/setLevel",
  LISTEN,
  "notifications/initialized",
  "notifications/progress",
  "notifications/roots/list_changed",
  "notifications/tasks/status",
];

/** Open for a task that an admitted call started. */
const ON_TASKS = ["tasks/get", "tasks/result", "tasks/update", "tasks/cancel"];
const MOST_TASKS = 10_000;

/** The capabilities that each promise one method. */
const FEATURES = [
  ["tasks", "list"],
  ["resources", "subscribe"],
] as const;

const FAMILIES = { resources: "resources/", prompts: "prompts/", completions: "completion/" };

export function taskOf({ result }: Reply): string | undefined {
  const id = result?.resultType === "task" ? result.taskId : field(result?.task, "taskId");
  return typeof id === "string" ? id : undefined;
}

export class MethodPolicy {
  private readonly tasks = new Set<unknown>();

  /** Each of `allowed` is a method, or the start of some and then `*`. */
  constructor(private readonly allowed: readonly string[]) {}

  isOpen(method: string): boolean {
    if (foldName(method) === CALL) return false;
    const matches = (one: string): boolean =>
      one.endsWith("*") ? method.startsWith(one.slice(0, -1)) : one === method;
    return ALWAYS.includes(method) || this.allowed.some(matches);
  }

  /** Why a request may not go on, if it may not. */
  objection({ method, params = {} }: Request): Refusal | undefined {
    const twins = lookalikes(params);
    if (twins) return new Refusal("malformed", `the server may take ${twins.map(quote).join(" and ")} as one`);
    if (ON_TASKS.includes(method) && this.tasks.has(params.taskId)) return undefined;
    const watched = method === LISTEN && field(params.notifications, "resourceSubscriptions");
    const needed = isList(watched) && watched.length > 0 ? "resources/subscribe" : method;
    if (this.isOpen(needed)) return undefined;
    return new Refusal("not_authorised", `${quote(needed)} is closed at this guard`, { topic: "method_closed" });
  }

  started(task: string): void {
    if (this.tasks.add(task).size > MOST_TASKS) this.tasks.delete(this.tasks.values().next().value);
  }

  /** Leaves out what is closed, so that a client does not ask for it. */
  advertised(capabilities: JsonObject): JsonObject {
    const isClosed = (family: string): boolean =>
      !this.isOpen(family) && !this.allowed.some((one) => one.startsWith(family));
    const closed = Object.entries(FAMILIES).filter(([, family]) => isClosed(family));
    const narrowed = FEATURES.flatMap(([name, feature]) =>
      isObject(capabilities[name]) && !this.isOpen(`${name}/${feature}`)
        ? [[name, without(capabilities[name], feature)]]
        : [],
    );
    return {
      ...capabilities,
      ...Object.fromEntries(narrowed),
      ...Object.fromEntries(closed.map(([name]) => [name, undefined])),
    };
  }
}
