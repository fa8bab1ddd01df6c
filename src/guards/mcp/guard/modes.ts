/** The specification's three modes, and its words for them. */
export type McpAuthMode = "required" | "optional" | "disabled";

export const MODE_WORDS: ReadonlyMap<string, McpAuthMode> = new Map([
  ["required", "required"],
  ["enforce", "required"],
  ["strict", "required"],
  ["optional", "optional"],
  ["disabled", "disabled"],
  ["off", "disabled"],
  ["none", "disabled"],
]);

/** As the specification says, any unknown word is `optional`. So a misspelt `required` lets unsigned calls through. */
export function parseAuthMode(word: string): McpAuthMode {
  return MODE_WORDS.get(word.trim().toLowerCase()) ?? "optional";
}
