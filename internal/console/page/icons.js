// Line icons on a grid of 24.
const paths = {
  logo: "M9 17H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2h13a2 2 0 0 1 2 2v4M12 11l10 4-4.3 1.7L16 21z",
  pointer: "M5 4l15 6-6.5 2.5L11 19z",
  keyboard: "M3 6h18v12H3zM7 10h.01M11 10h.01M15 10h2M8 14h8",
  eye: "M2 12c2.5-4.5 6-6.5 10-6.5s7.5 2 10 6.5c-2.5 4.5-6 6.5-10 6.5S4.5 16.5 2 12zM9.5 12a2.5 2.5 0 1 0 5 0 2.5 2.5 0 0 0-5 0",
  window: "M3 5h18v14H3zM3 9h18",
  scroll: "M8 8l4-4 4 4M8 16l4 4 4-4M12 4v16",
  clock: "M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0M12 7v5l3 2",
  power: "M12 3v9M7 6.5a7.5 7.5 0 1 0 10 0",
  check: "M5 12.5l4.5 4.5L19 7.5",
  alert: "M12 4l9.5 16h-19zM12 10v4M12 17h.01",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  agent: "M5 8h14v11H5zM12 8V4M9 13v1M15 13v1M2 13v2M22 13v2",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 0 0-13 0M15.5 15.5L20 20",
  left: "M14.5 6l-6 6 6 6",
  right: "M9.5 6l6 6-6 6",
  close: "M6 6l12 12M18 6L6 18",
};

/** @typedef {keyof typeof paths} IconName */

/** @param {IconName} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", paths[name]);
  return svg;
}
