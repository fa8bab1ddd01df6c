/**
 * What an agent has been shown, to be signed into its next call. A recorded call stands for all that it cited, so
 * the list stays short however long the agent works, and a trace still finds everything through it.
 */

import { LIMITS } from "../core/base/limits.js";

const MOST_HELD = 16 * LIMITS.inputs;

export class Citations {
  private readonly calls: Set<string>;
  private readonly results: Set<string>;
  private warned = false;

  /** A helper is instructed by its `parent` and reports to it, so each has seen what the other has. */
  constructor(
    private readonly warn: (message: string) => void,
    private readonly parent?: Citations,
  ) {
    this.calls = new Set(parent?.calls);
    this.results = new Set(parent?.results);
  }

  /** The inputs of the next call. What does not fit waits for a later one. */
  current(room: number = LIMITS.inputs): string[] {
    const all = [...this.calls, ...this.results];
    if (all.length > room && !this.warned) {
      this.warned = true;
      this.warn(`more than ${room} results await citing, so a trace may miss some of this client's calls`);
    }
    return all.slice(0, room);
  }

  /** For a call that may never be recorded, and so cannot stand for what it cites: each cites the newest that fit. */
  latest(room: number): string[] {
    return [...this.results, ...this.calls].slice(-room);
  }

  shown(hashes: readonly string[]): void {
    for (const hash of hashes) this.hold(this.results, hash);
    this.parent?.shown(hashes);
  }

  /** A gate allowed this call, so its record holds these inputs. */
  recorded(invocation: string, inputs: readonly string[]): void {
    for (const input of inputs) if (!this.calls.delete(input)) this.results.delete(input);
    this.hold(this.calls, invocation);
    this.parent?.recorded(invocation, inputs);
  }

  private hold(hashes: Set<string>, hash: string): void {
    if (hashes.add(hash).size > MOST_HELD) hashes.delete(hashes.values().next().value as string);
  }
}
