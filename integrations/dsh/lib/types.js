// What the plugin uses of DSH, and of MCP.

/** @import { IncomingMessage, ServerResponse } from "node:http" */

/**
 * A service can be read only in a context that was injected with it.
 * @typedef {object} Context
 * @property {string} [baseUrl] The profile's folder.
 * @property {(services: string[], start: (scope: Context) => unknown) => unknown} inject
 * @property {(start: () => () => unknown) => unknown} effect Runs start, and what it returns when the context ends.
 * @property {<S extends keyof Services>(service: S) => Services[S]} get
 * @property {{register(tool: object): () => void}} tools
 * @property {{register(command: Command): unknown}} commands
 * @property {{register(name: string): () => unknown, providerName?: string}} computerUse
 * @property {{register?(name: string, schema: object): {get(): object, watch(changed: () => void): () => void}}} settings
 * @property {{register(route: Route): () => void}} webServer
 * @property {Connection} connection
 */

/**
 * @typedef {object} Services
 * @property {{saveImages(images: {data: Buffer, mediaType: string}[]): Promise<object[]>}} attachments
 * @property {{resolveModelInfo(provider: string, model: string, signal?: AbortSignal): Promise<ModelInfo>}} llm
 */

/**
 * @typedef {object} Connection
 * @property {{handle(channel: string, handler: RpcHandler, options: object): unknown}} rpc
 * @property {(request: IncomingMessage) => number | undefined} [requestRejection] Where DSH has a login, as 0.1.5 does.
 */

/**
 * @typedef {{name: string, description: string, input: object, handler(call: {rawInput: string}): unknown}} Command
 * @typedef {{kind: "prefix", path: string, handler(request: IncomingMessage, response: ServerResponse): unknown}} Route
 * @typedef {(method: string, params: unknown, signal?: AbortSignal) => Promise<{ok: true, value: unknown}>} RpcHandler
 * @typedef {{inputModalities?: string[]}} ModelInfo
 * @typedef {{provider?: string, model?: string}} Model
 * @typedef {{options?: Model, session: {requestHeader(): {config?: Model} | undefined}}} Agent
 * @typedef {{signal?: AbortSignal, agent?: Agent}} Execution
 * @typedef {{type: "text", text: string} | {type: "image", data: string, mimeType: string}} Block
 * @typedef {{text: string, image?: object, note?: string}} Result
 */

export {};
