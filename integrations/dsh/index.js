// The plugin's half in DSH's own process. It only connects DSH's services to the
// deskhand program, and imports nothing of DSH's, so that it loads from a bare folder.

import { openChannel } from "./lib/channel.js";
import { Page } from "./lib/page.js";
import { messageOf, run } from "./lib/program.js";
import { Settings } from "./lib/settings.js";
import { Tools } from "./lib/tools.js";

/** @import { Context } from "./lib/types.js" */

export const name = "deskhand";
export const inject = ["tools"];

// client.js names these too.
const CHANNEL = "/deskhand";
const FILES = "/deskhand-page";

/**
 * @param {Context} ctx
 * @param {object} [config]
 */
export async function apply(ctx, config) {
  const settings = new Settings(ctx, config);
  const tools = new Tools(ctx, settings);
  const page = new Page();
  ctx.effect(() => () => tools.close());

  /** Gives the reason why the tools cannot be used, or "" once they can. */
  const problem = () => tools.prepare().then(() => "", messageOf);

  ctx.inject(["computerUse"], (scope) => scope.effect(() => tools.claim(scope.computerUse)));

  ctx.inject(["commands"], (scope) => {
    scope.commands.register({
      name: "screen",
      description: "Show deskhand's permissions, switch and screen memory",
      input: { hint: "[off]" },
      handler: ({ rawInput }) => screen(rawInput.trim(), problem),
    });
  });

  ctx.inject(["connection", "webServer"], (scope) => {
    openChannel(scope, CHANNEL, async (method, params, signal) => ({
      ok: true, // DSH takes only its own error codes, so a failure travels as a value.
      value:
        method === "problem"
          ? { value: await problem() }
          : await page.call(method, params, signal).catch((error) => ({ unreachable: messageOf(error) })),
    }));
    scope.effect(() =>
      scope.webServer.register({
        kind: "prefix",
        path: FILES,
        handler(request, response) {
          const foreign = request.headers["sec-fetch-site"] === "cross-site" ? 403 : undefined;
          const status = scope.connection.requestRejection?.(request) ?? foreign;
          if (status) return void response.writeHead(status).end();
          // The first folder is the browser's count of attempts, since it remembers an import that failed.
          return page.serve((request.url ?? "").slice(FILES.length).replace(/^\/\d+\//, ""), response);
        },
      }),
    );
  });

  // A fault here must not keep DSH from starting. The page and /screen explain it.
  const found = await problem();
  if (found) console.error(`deskhand: ${found}`);
}

/**
 * @param {string} input
 * @param {() => Promise<string>} problem
 */
async function screen(input, problem) {
  if (input !== "" && input !== "off") {
    return { kind: "error", text: "Use /screen or /screen off. The Computer page turns the switch on." };
  }
  try {
    if (input === "off") return { kind: "success", text: await run(["off"]) };
    const found = await problem();
    const state = await run(["host", "screen"]);
    return found ? { kind: "error", text: `${found}\n${state}` } : { kind: "success", text: state };
  } catch (error) {
    return { kind: "error", text: messageOf(error) };
  }
}
