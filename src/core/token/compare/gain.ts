/** One way in which a token may allow more than another. */

import type { Json } from "../../json/value.js";

export interface Gain {
  /** What the new token says, and what the old one said. At least one is set. */
  readonly now?: string;
  readonly was?: string;
  /** Calls that may show it. */
  readonly suspects?: readonly SampleCall[];
}

export type SampleCall = { readonly action: string; readonly args: Json };

export interface Comparing {
  /** Whether a folder that is inside another by its name is known to have no link between. The default is that it has none. */
  isInside?(inner: string, outer: string): boolean;
}
