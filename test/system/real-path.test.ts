import { symlinkSync } from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { RealPaths } from "../../src/system/real-path.js";
import { newDesk } from "../support/cli.js";
import { seeded } from "../support/core.js";

const shortcut = vi.hoisted(() => ({ isOn: true }));

// Where `lstatSync` fails, every path is followed the long way.
vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  const lstatSync = (...args: Parameters<typeof fs.lstatSync>) => {
    if (!shortcut.isOn) throw new Error("cannot tell");
    return fs.lstatSync(...args);
  };
  return { ...fs, lstatSync };
});

test("asking first whether a path is missing never changes where it leads", () => {
  const desk = newDesk();
  for (const file of ["folder/file", "file", "é/file"]) desk.write(file, "");
  const links = { link: "folder", dangling: "missing/file", loop: "loop", "folder/link": "../dangling" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, desk.path(name));
  const name = fc.constantFrom("folder", "file", "link", "dangling", "loop", "missing", "e\u0301", "file ", "..", "");
  const placesOf = (path: string, isOn: boolean) => {
    shortcut.isOn = isOn;
    try {
      return new RealPaths().of(path);
    } catch (error) {
      return String(error);
    }
  };
  expect(placesOf(desk.path("folder/link"), true)).toEqual([desk.path("missing/file")]);
  const property = fc.property(fc.array(name, { maxLength: 4 }), (names) => {
    const path = [desk.folder, ...names].join("/");
    expect(placesOf(path, true)).toEqual(placesOf(path, false));
  });
  fc.assert(property, seeded(400));
});
