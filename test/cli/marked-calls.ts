import { expect } from "vitest";
import type { Desk } from "../support/cli.js";
import { deskWithKeys } from "./story.js";

export const MARK = `-- sh -c 'echo "$1" >> ran' sh {n}`;
export const call = (n: number, extra = "") =>
  `exec --token t --root root --action deploy --arg n=${n} ${extra} ${MARK}`;
export const ran = (desk: Desk) => (desk.exists("ran") ? desk.read("ran").trim().split("\n").map(Number) : []);

export async function deskWithToken(limits = "") {
  const desk = deskWithKeys();
  await desk.ok(`delegate --key root --to coder --action deploy --any-resource ${limits} -o t`);
  return desk;
}

export async function expectAllOnRecord(desk: Desk) {
  const { exit, records } = await desk.json("audit log --root root --verdict allowed");
  expect(exit).toBe(0);
  expect(records.map(({ args }) => args.n)).toEqual(expect.arrayContaining(ran(desk)));
}
