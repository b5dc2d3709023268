// Finds and runs the deskhand program.

import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const FILE = process.platform === "win32" ? "deskhand.exe" : "deskhand";
const BUNDLED = fileURLToPath(new URL(`../bin/${FILE}`, import.meta.url));

/** How long the program gets for anything but a tool call, which has a limit of its own. */
export const PATIENCE_MS = 30_000;

/** Returns the program's path. It looks each time, so that one installed later is found. */
export function locate() {
  const named = process.env.DESKHAND_BIN;
  if (named) {
    if (runnable(named)) return resolve(named);
    throw new Error(`DESKHAND_BIN is ${named}, which is not a program. Correct or unset it, and start DSH again.`);
  }
  // A relative entry of PATH would run a file of whichever project DSH was started in.
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const found = [BUNDLED, ...folders.map((folder) => join(folder, FILE))].find(runnable);
  if (found) return found;
  throw new Error("The deskhand program was not found. Install it on PATH, or set DESKHAND_BIN to its path.");
}

/** @param {string} path */
function runnable(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Returns the options for starting the program. The daemon outlives DSH and starts apps, so it gets none of DSH's keys. */
export function options() {
  const kept = Object.entries(process.env).filter(([name]) => !/KEY(?!RING)|PASSWORD|SECRET|TOKEN/i.test(name));
  return { env: Object.fromEntries(kept), windowsHide: true };
}

/**
 * Runs a command to its end, and gives what it printed.
 * @param {string[]} args
 * @returns {Promise<string>}
 */
export function run(args) {
  return new Promise((resolve, reject) => {
    execFile(locate(), args, { ...options(), timeout: PATIENCE_MS }, (error, stdout, stderr) => {
      if (error) reject(new Error(stderr.trim().replace(/^deskhand: /, "") || error.message));
      else resolve(stdout.trim());
    });
  });
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
