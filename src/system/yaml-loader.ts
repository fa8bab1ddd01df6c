/**
 * Only cosmiconfig's loader is used, and the build puts it into this module. Its explorers run `.config/config.js` from the
 * working directory whatever their options, and their `$import` could add roots. Its main module also fails to load for a
 * user with no home.
 */

import { loadYaml as load } from "cosmiconfig/dist/loaders.js";

export const loadYaml: (path: string, text: string) => ReturnType<typeof JSON.parse> = load;
