// The plugin's half in the browser: it mounts deskhand's own Computer page in DSH.
// DSH loads it as a classic script, and brings React.

/**
 * @typedef {{value?: any, error?: object, unreachable?: string}} Answer
 * @typedef {object} BrowserContext
 * @property {{inject(slot: string, start: () => unknown): unknown, register(entry: object, view: Function): () => void}} slots
 * @property {{rpc: {call(channel: string, method: string, params: object, signal?: AbortSignal): Promise<any>}}} connection
 */

/** @type {any} */ (window).__ModuleLoader__.load({
  id: "dsh-deskhand",
  /** @param {(name: "react") => typeof import("react")} require */
  factory(require) {
    const { createElement: h, useEffect, useRef, useState, useSyncExternalStore } = require("react");

    const ID = "deskhand";
    // index.js names these too.
    const CHANNEL = "/deskhand";
    const FILES = "/deskhand-page";

    const WORDS = {
      en: { title: "Computer", close: "Close", problem: "deskhand cannot be used yet", retry: "Try again" },
      zh: { title: "电脑", close: "关闭", problem: "deskhand 暂时无法使用", retry: "重试" },
    };
    const words = () => (document.documentElement.lang.startsWith("zh") ? WORDS.zh : WORDS.en);

    const STYLES = `
      .deskhand-button { display: flex; align-items: center; gap: 8px; border: 0; border-radius: 12px; padding: 8px;
        background: none; color: var(--dsw-alias-label-primary); font: inherit; font-size: 14px; cursor: pointer }
      .deskhand-button:hover, .deskhand-button[aria-expanded="true"] { background: #8882 }
      .deskhand-button.wide { flex: 1; height: 42px; margin: 0 -2px }
      .deskhand-drawer { position: absolute; inset: 0 0 0 auto; width: min(420px, 100%); display: flex; flex-direction: column;
        background: var(--dsw-alias-bg-base); border-left: 1px solid #8884 }
      @media (min-width: 1100px) {
        div:has(> [data-shell-overlay] .deskhand-drawer) { box-sizing: border-box; padding-right: 420px }
      }
      .deskhand-drawer > .deskhand-button { align-self: flex-end; margin: 4px 8px; padding: 4px 12px }
      .deskhand-page { height: 100%; min-height: 0; overflow: auto; display: grid; grid-template-columns: minmax(0, 1fr) }
      .deskhand-problem { padding: 24px; color: var(--dsw-alias-label-primary); overflow-wrap: anywhere }
      .deskhand-problem .deskhand-button { border: 1px solid #8886; padding: 6px 14px }`;

    /** A browser remembers an import that failed, so each attempt has a folder of its own. */
    let attempts = 0;

    /** Whether the drawer is open, and whether DSH has a place for a whole page instead. */
    let shell = { open: false, hasPanel: false };
    /** @type {Set<() => void>} */
    const listeners = new Set();
    const subscribe = (/** @type {() => void} */ changed) => (listeners.add(changed), () => listeners.delete(changed));
    const useShell = () => useSyncExternalStore(subscribe, () => shell);
    /** @param {Partial<typeof shell>} change */
    function setShell(change) {
      shell = { ...shell, ...change };
      for (const changed of listeners) changed();
    }

    /** @param {{size?: number}} props */
    function Icon({ size = 16 }) {
      const line = { fill: "none", stroke: "currentColor", strokeWidth: 1.3, strokeLinecap: "round" };
      return h(
        "svg",
        { width: size, height: size, viewBox: "0 0 16 16", "aria-hidden": true },
        h("rect", { x: 1, y: 2, width: 14, height: 9.5, rx: 2, ...line }),
        h("path", { d: "M5 14.3h6", ...line }),
      );
    }

    /** @param {{wide?: boolean}} props */
    function Toggle({ wide }) {
      const { open, hasPanel } = useShell();
      if (hasPanel) return null;
      const { title } = words();
      const props = { title, "aria-label": title, "aria-expanded": open, onClick: () => setShell({ open: !open }) };
      return h("button", { className: `deskhand-button${wide ? " wide" : ""}`, ...props }, h(Icon), wide && title);
    }

    /** @param {BrowserContext} ctx */
    function apply(ctx) {
      /**
       * The page's transport.
       * @param {string} method
       * @param {object} params
       * @param {AbortSignal} [signal]
       * @returns {Promise<Answer>}
       */
      async function call(method, params, signal) {
        const result = await ctx.connection.rpc.call(CHANNEL, method, params, signal);
        if (!result.ok || result.value.unreachable) throw new Error(result.error?.message ?? result.value.unreachable);
        return result.value;
      }

      /**
       * Shows the page in element until the signal ends.
       * @param {HTMLElement | null} element
       * @param {AbortSignal} signal
       */
      async function show(element, signal) {
        const problem = (await call("problem", {}, signal)).value;
        await call("asset", { name: "mount.js" }, signal); // Unlike an import, this says why it fails.
        const { mount } = await import(new URL(`${FILES}/${attempts}/mount.js`, location.href).href);
        signal.throwIfAborted();
        const theme = document.body.hasAttribute("data-ds-dark-theme") ? "dark" : "light";
        signal.addEventListener("abort", mount(element, { call }, { language: document.documentElement.lang, theme }));
        if (problem) throw new Error(problem); // The switch stays within reach.
      }

      function Page() {
        const element = useRef(/** @type {HTMLDivElement | null} */ (null));
        const [problem, setProblem] = useState("");
        const [attempt, setAttempt] = useState(attempts);
        useEffect(() => {
          const shown = new AbortController();
          setProblem("");
          show(element.current, shown.signal).catch((error) => shown.signal.aborted || setProblem(error.message));
          return () => shown.abort();
        }, [attempt]);
        const retry = h(
          "button",
          { className: "deskhand-button", onClick: () => setAttempt(++attempts) },
          words().retry,
        );
        return h(
          "div",
          { className: "deskhand-page", style: { gridTemplateRows: problem ? "auto 1fr" : "1fr" } },
          problem &&
            h(
              "div",
              { className: "deskhand-problem", role: "alert" },
              h("h3", {}, words().problem),
              h("p", {}, problem),
              retry,
            ),
          h("div", { ref: element }),
        );
      }

      function Drawer() {
        if (!useShell().open) return null;
        const close = h(
          "button",
          { className: "deskhand-button", onClick: () => setShell({ open: false }) },
          words().close,
        );
        return h("aside", { className: "deskhand-drawer", "aria-label": words().title }, close, h(Page));
      }

      document.head.append(Object.assign(document.createElement("style"), { textContent: STYLES }));

      /**
       * Fills a slot, if this DSH has it.
       * @param {string} name
       * @param {object} entry
       * @param {Function} view
       */
      const fill = (name, entry, view) => ctx.slots.inject(name, () => ctx.slots.register({ name, ...entry }, view));

      // From 0.1.5 on, DSH has a list of pages in its sidebar.
      fill("sidebar.panellist", { id: ID, order: 60, label: () => words().title }, Icon);
      fill("main", { key: ID }, Page);
      ctx.slots.inject("sidebar.panellist", () => {
        setShell({ hasPanel: true });
        return () => setShell({ hasPanel: false });
      });
      // An earlier one gets a button at the foot of its sidebar, which opens a drawer.
      fill("sidebar.footer.action", { id: ID }, Toggle);
      fill("shell.overlay", { id: ID }, Drawer);
    }

    return { inject: ["slots", "connection"], apply };
  },
});
