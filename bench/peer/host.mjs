// Runs cua-driver in this process. Each line of input is one call, and each line
// of output its result, with the time that the driver itself took.
import process from "node:process";
import { createInterface } from "node:readline";

import { CuaDriver } from "@trycua/cua-driver";

const driver = CuaDriver.create(undefined);
const send = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);

send({ text: await driver.listToolsJson() });
for await (const line of createInterface({ input: process.stdin })) {
  const { tool, args } = JSON.parse(line);
  const start = process.hrtime.bigint();
  const result = await driver.callTool(tool, JSON.stringify(args ?? {})).catch((error) => ({ text: String(error), isError: true }));
  const took = Number(process.hrtime.bigint() - start);
  const { text, isError, images = [], structuredJson } = result;
  send({ took, text, isError, images: images.map((image) => image.dataBase64), structured: JSON.parse(structuredJson ?? "null") });
}
process.exit(0);
