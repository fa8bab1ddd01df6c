/** A YAML or JSON file that people edit, read so that each fault can be given with its line. */

import type * as Yaml from "yaml";
import { attempt, clip, quote, Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { nameOf, readText } from "./files.js";
import { withSlip } from "./typing-slips.js";

export const YAML_BYTES = 2 ** 20;

interface Parsed {
  readonly name: string;
  readonly text: string;
  readonly yaml: typeof Yaml;
  readonly document: Yaml.Document;
  readonly lines: Yaml.LineCounter;
}

export class YamlNode {
  readonly line: number;
  private readonly node: unknown;

  /** `label` is what messages call it, and `near` is its line if it has no text of its own. */
  constructor(
    private readonly file: Parsed,
    node: unknown,
    private readonly label: string,
    near = 1,
  ) {
    const { yaml, document, lines } = file;
    this.line = yaml.isNode(node) && node.range ? lines.linePos(node.range[0]).line : near;
    this.node = yaml.isAlias(node) ? node.resolve(document) : node;
  }

  get isEmpty(): boolean {
    return this.node == null || (this.file.yaml.isScalar(this.node) && this.node.value === null);
  }

  get isMap(): boolean {
    return this.file.yaml.isMap(this.node);
  }

  fault(message: string, hint?: string): Refusal {
    const { name, text } = this.file;
    return withSlip(usage(`${name}, line ${this.line}: ${message}`, hint), text, { isParsed: true });
  }

  /** Each field's name and value, in order. */
  pairs(): [YamlNode, YamlNode][] {
    if (!this.file.yaml.isMap(this.node)) throw this.fault(`${this.label} must be a set of fields`);
    return this.node.items.map(({ key, value }) => {
      const name = new YamlNode(this.file, key, "a field's name", this.line);
      return [name, new YamlNode(this.file, value, name.text(), name.line)];
    });
  }

  /** Its fields, of which none may be unknown or repeated. A name may be written with `-` in place of `_`. */
  fields<const N extends string>(known: readonly N[]): Partial<Record<N, YamlNode>> {
    const found: Partial<Record<N, YamlNode>> = {};
    for (const [key, value] of this.pairs()) {
      const name = known.find((one) => one === key.text().replaceAll("-", "_"));
      if (!name) throw key.fault(`unknown field ${quote(key.text())}`, `the fields here are ${known.join(", ")}`);
      if (found[name]) throw key.fault(`${name} is given twice`);
      found[name] = value;
    }
    return found;
  }

  /** The items of a list. A single value stands for a list of one. */
  items(): YamlNode[] {
    if (!this.file.yaml.isSeq(this.node)) return [this];
    return this.node.items.map((item) => new YamlNode(this.file, item, `an item of ${this.label}`, this.line));
  }

  /** A single value as it was typed, so that `007` and `1.10` keep their digits. */
  text(): string {
    if (this.isEmpty) throw this.fault(`${this.label} is empty`);
    if (!this.file.yaml.isScalar(this.node))
      throw this.fault(
        `${this.label} must be a single value`,
        'if it is text that holds ": " or starts with a bracket, put it in quotes',
      );
    const text = this.node.source ?? String(this.node.value);
    if (text.trim() === "") throw this.fault(`${this.label} is empty`);
    return text;
  }

  /** Parses its text, and adds the line to any refusal. */
  read<T>(parse: (text: string) => T): T {
    const text = this.text();
    return this.check(() => parse(text));
  }

  /** Runs `work`, and adds the line to any refusal. */
  check<T>(work: () => T): T {
    const value = attempt(work);
    if (value instanceof Refusal) throw this.fault(value.message, value.hint);
    return value;
  }

  /** The same for a parser that gives undefined. `wanted` says what was expected. */
  as<T>(wanted: string, parse: (text: string) => T | undefined): T {
    const value = parse(this.text().trim());
    if (value === undefined) throw this.fault(`${this.label} must be ${wanted}, not ${quote(this.text())}`);
    return value;
  }
}

/** JSON is a part of YAML, so one reader serves both. Nothing in the text is run or imported. */
export async function parseYaml(name: string, text: string): Promise<YamlNode> {
  const yaml = await import("yaml");
  const lines = new yaml.LineCounter();
  const document = yaml.parseDocument(text.replace(/\r\n?/g, "\n"), { lineCounter: lines, prettyErrors: false });
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const message = `${name}, line ${lines.linePos(error.pos[0]).line}: not valid YAML or JSON: ${clip(error.message)}`;
    throw withSlip(usage(message), text, { isParsed: false });
  }
  return new YamlNode({ name, text, yaml, document, lines }, document.contents, "the file");
}

export async function readYaml(path: string): Promise<YamlNode> {
  return parseYaml(nameOf(path), await readText(path, YAML_BYTES));
}
