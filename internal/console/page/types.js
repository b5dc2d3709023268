// The shapes that cross the transport. Times are RFC 3339 strings.

/**
 * A Transport carries one call to the daemon and brings back its answer
 * unchanged. It rejects only when the daemon could not be reached. Calls overlap,
 * and some wait up to 25 seconds for news.
 * @typedef {{call(method: string, params: object, signal?: AbortSignal): Promise<Answer>}} Transport
 * @typedef {{value?: unknown, error?: {code: string, message: string}}} Answer
 */

/**
 * @typedef {object} State
 * @property {string} revision
 * @property {string} version
 * @property {Settings} settings
 * @property {string} settings_path
 * @property {string} [settings_error]
 * @property {Change[]} [pending]
 * @property {Driver} driver
 * @property {Recorder} memory
 * @property {Agent[]} agents
 * @property {Action[]} actions Newest first.
 * @property {Picture[]} pictures Newest first.
 * @property {Work[]} work One for each desktop, the latest first.
 */

/**
 * @typedef {object} Settings
 * @property {boolean} enabled
 * @property {number} max_image_dimension
 * @property {number} idle_timeout_ms
 * @property {boolean} memory
 * @property {number} interval_seconds
 * @property {number} retention_days
 * @property {string[] | null} ignore_apps
 * @property {string[] | null} exclude_apps
 * @property {string[] | null} exclude_sites
 * @property {string} off_chord
 */

/**
 * @typedef {{name: string, from: string, to: string}} Change The values are written as in TOML.
 * @typedef {"idle" | "running" | "stopped" | "failed"} DriverState
 * @typedef {{at: string, kind: "started" | "stopped" | "recovered" | "failed", detail?: string}} DriverEvent
 * @typedef {{state: DriverState, backend?: string, hears_chord?: boolean, events: DriverEvent[]}} Driver
 * @typedef {{ability: string, ok: boolean, detail?: string, fix?: string}} Check
 * @typedef {{name: string, since: string, desktop?: string}} Agent
 * @typedef {{id: number, app: string, title: string}} Window
 * @typedef {{window: Window, at: string, desktop?: string}} Work
 * @typedef {{action: string, x: number, y: number}} Mark A point, in fractions of the picture's sides.
 * @typedef {{id: string, at: string, window: Window, marks: Mark[], desktop?: string}} Picture
 * @typedef {{revision: string, url?: string, refusal?: string}} Frame
 */

/**
 * @typedef {object} Action
 * @property {string} id
 * @property {string} at
 * @property {number} ms
 * @property {string} agent
 * @property {string} tool
 * @property {Window} [window]
 * @property {string} [target] The element's name, or the chord.
 * @property {number} [typed] How many characters were typed.
 * @property {string} outcome An effect, "done" or a refusal's code.
 * @property {boolean} [refused]
 * @property {string} [desktop]
 */

/**
 * @typedef {{state: "off" | "recording" | "paused" | "away" | "halted" | "failing", last?: string} & Usage} Recorder
 * @typedef {{entries: number, bytes: number, first?: string, folder: string, problem?: string}} Usage
 * @typedef {{entry: number, start: string, end: string, app: string, title: string, url?: string}} Span
 * @typedef {{from: string, seconds: number, apps: {app: string, seconds: number}[] | null, spans: Span[] | null}} Timeline
 * @typedef {{text: string, match?: boolean}[] | null} Passage
 * @typedef {Span & {excerpt: Passage, similar?: number, folded?: number[]}} Hit
 * @typedef {Span & {passage: Passage}} Entry
 */

/**
 * Calls gives the result of each method.
 * @typedef {{
 *   state: State, picture: string, live: Frame, checks: Check[],
 *   driver: null, settings: Settings, approve: null, reject: null,
 *   "memory.status": Usage, "memory.timeline": Timeline, "memory.search": {hits: Hit[] | null, more: boolean},
 *   "memory.get": Entry, "memory.pause": null, "memory.count": number, "memory.forget": number,
 * }} Calls
 */

/**
 * Page is what every view is given.
 * @typedef {object} Page
 * @property {import("./client.js").Client} client
 * @property {import("./words.js").Words} words
 * @property {import("./dialogs.js").Dialogs} dialogs
 * @property {(task: () => Promise<unknown>) => Promise<void>} attempt Runs what the person asked for, and tells them if it fails.
 * @property {AbortSignal} signal Ends when the views are taken down.
 */

/**
 * A View owns one element. It is told of every new state, and whether the person can see it.
 * @typedef {{element: HTMLElement, update(state: State, visible: boolean): void}} View
 */

export {};
