// Gives the installed DSH the connection service of 0.1.5 and later, which cannot be installed:
// a plugin cannot open an RPC channel, and its own routes must ask whether a request is let in.
//
//   node --import ./login.js DSH

const library = "@deepseek-ai/dsh-client-connection";
const { prototype } = (await import(library)).HostConnectionService;

prototype.register = () => {
  throw new Error("this DSH opens no channel for a plugin");
};
// Only the browser sends this header, so it stands for the login's cookie.
prototype.requestRejection = (/** @type {import("node:http").IncomingMessage} */ { headers }) =>
  headers["sec-fetch-site"] === "same-origin" ? undefined : 401;

export {};
