// Building the page. Strings always become text nodes, so nothing in the data is ever read as markup.

const byId = (id) => document.getElementById(id);

/** Replaces a node's children. Arrays are flattened; null and false are left out. */
function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

/** An attribute whose value is a function is a listener: {click: () => ...}. */
function withAttributes(node, attributes) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(key, value);
    else if (value != null) node.setAttribute(key, value);
  }
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);
}

const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const quietText = (...children) => html("span", { class: "quiet" }, children);
const noticeOf = (text) => html("p", { class: "notice" }, text);
const badgeOf = (text, tone = "") => html("span", { class: `badge ${tone}` }, text);
const swatchOf = (colour) => html("span", { class: "swatch", style: `background: ${colour}` });
const legendEntry = (colour, text) => html("span", {}, swatchOf(colour), text);
const linkButton = (label, click, title) => html("button", { type: "button", class: "link", click, title }, label);

/** One entry of a list of facts. */
function factOf(name, value, unit) {
  return html("div", {}, html("dt", {}, name), html("dd", {}, value, unit ? html("small", {}, ` ${unit}`) : null));
}

/** A bar of coloured parts, each [colour, share of the width]. */
function meterOf(parts, title) {
  const part = ([colour, share]) => html("span", { style: `background: ${colour}; width: ${100 * share}%` });
  return html("div", { class: "meter", title }, parts.map(part));
}

/** A row of buttons, of which one is pressed. Choices are [value, label]. */
function segmentsOf(name, choices, current, onChange) {
  const buttons = choices.map(([value, label]) => {
    const click = (event) => {
      for (const button of buttons) button.setAttribute("aria-pressed", button === event.currentTarget);
      onChange(value);
    };
    return html("button", { type: "button", "aria-pressed": value === current, click }, label);
  });
  return html("span", { class: "segments", role: "group", "aria-label": name }, buttons);
}

/** A drop-down list. Choices are [value, label]. */
function menuOf(name, choices, current, onChange) {
  const change = (event) => onChange(choices[event.target.selectedIndex][0]);
  const options = choices.map(([value, label]) => html("option", { selected: value === current ? "" : null }, label));
  return html("select", { "aria-label": name, title: name, change }, options);
}

/** Columns are {name, unit?, kind?: a CSS class, cell: row => content}. With `onSort`, headings are buttons. */
function tableOf(columns, rows, onSort) {
  const heading = (column) => {
    const label = [html("span", {}, column.name), column.unit ? html("small", {}, column.unit) : null];
    const content = onSort ? html("button", { type: "button", click: () => onSort(column) }, label) : label;
    return html("th", { scope: "col", class: column.kind }, content);
  };
  const line = (row) =>
    html(
      "tr",
      {},
      columns.map((column) => html("td", { class: column.kind }, column.cell(row))),
    );
  return html("table", {}, html("thead", {}, html("tr", {}, columns.map(heading))), html("tbody", {}, rows.map(line)));
}

/** Shows lines beside the pointer, or hides the tooltip if there are none. */
function showTooltip(event, lines) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !lines;
  if (!lines) return;
  fill(
    tooltip,
    lines.filter(Boolean).map((line) => html("div", {}, line)),
  );
  const place = (at, size, limit) => `${at + size + 30 > limit ? Math.max(0, at - size - 12) : at + 14}px`;
  tooltip.style.left = place(event.clientX, tooltip.offsetWidth, innerWidth);
  tooltip.style.top = place(event.clientY, tooltip.offsetHeight, innerHeight);
}

const hideTooltip = () => showTooltip(null, null);

/** Calls `onDrag(dx, dy)` in pixels while one pointer drags, and `onPinch(ratio)` while two do. */
function watchDrags(node, onDrag, onPinch) {
  const pointers = new Map();
  node.addEventListener("pointerdown", (event) => event.button === 0 && pointers.set(event.pointerId, event));
  for (const end of ["pointerup", "pointercancel"]) node.addEventListener(end, (e) => pointers.delete(e.pointerId));
  node.addEventListener("pointermove", (event) => {
    if (event.buttons === 0) pointers.delete(event.pointerId);
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    // Capturing at once would take clicks away from the node's children.
    if (!node.hasPointerCapture(event.pointerId) && gap(event, last) < 3) return;
    node.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    hideTooltip();
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (other) onPinch?.(gap(event, other) / Math.max(1, gap(last, other)));
    else onDrag(event.clientX - last.clientX, event.clientY - last.clientY);
  });
}
