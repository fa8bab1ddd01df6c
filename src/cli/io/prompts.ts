/** Questions for the person at the terminal. They go to stderr, so that stdout can still be redirected. */
import { Refusal, toRefusal } from "../../core/index.js";
import type { Value } from "../framework/flag.js";
import { escapeControls } from "./terminal.js";

export const cancelled = (): Refusal => new Refusal("cancelled", "cancelled; nothing was signed");

async function ask<T>(
  question: { type: string; message: string } & Record<string, unknown>,
  interrupted?: Refusal,
): Promise<T> {
  const { createPromptModule } = await import("inquirer");
  const prompt = createPromptModule({ output: process.stderr });
  try {
    return (await prompt({ ...question, name: "answer", message: escapeControls(question.message) } as never)).answer;
  } catch (error) {
    throw (error as Error).name === "ExitPromptError" ? (interrupted ?? cancelled()) : error;
  }
}

export const askSecret = (message: string): Promise<string> => ask({ type: "password", message });

/** `interrupted` is thrown on Ctrl-C. */
export const confirm = (message: string, interrupted?: Refusal): Promise<boolean> =>
  ask({ type: "confirm", message, default: false }, interrupted);

export function pick<T extends string>(message: string, choices: readonly T[]): Promise<T> {
  return ask({ type: "select", message, choices });
}

/** Asks until the answer parses. An empty answer is undefined, unless `needed`. */
export async function askFor<T>(
  message: string,
  { parse }: { parse(text: string): ReturnType<Value<T>["parse"]> | Promise<T> },
  needed = false,
): Promise<T | undefined> {
  const validate = async (text: string): Promise<string | true> => {
    try {
      if (needed || text.trim()) await parse(text);
      return true;
    } catch (error) {
      return escapeControls(toRefusal(error).message);
    }
  };
  const answer = await ask<string>({ type: "input", message, validate });
  return answer.trim() ? parse(answer) : undefined;
}
