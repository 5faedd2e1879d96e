// Builds elements. A string only ever becomes a text node, so nothing from a client is read as markup.

/** @typedef {Node | string} Content */
/** @typedef {Record<string, string | number>} Attributes */

/** @type {(namespace: string) => (tag: string, attributes: Attributes, ...children: Content[]) => Element} */
const builder = (namespace) => (tag, attributes, ...children) => {
  const element = document.createElementNS(namespace, tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.append(...children.map((child) => (typeof child === "string" ? printable(child) : child)));
  return element;
};
const html = builder("http://www.w3.org/1999/xhtml");
const svg = builder("http://www.w3.org/2000/svg");

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Replaces only what has changed, so that a selection, a tooltip and a table's scrolling outlast an update.
 * @type {(parent: Node, children: Node[]) => void}
 */
function patch(parent, children) {
  children.forEach((child, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.appendChild(child);
    else if (old.cloneNode().isEqualNode(child.cloneNode())) patch(old, [...child.childNodes]);
    else old.replaceWith(child);
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

/**
 * A client's text, which keeps to its own box and direction.
 * @type {(text: string, kind?: string) => Element}
 */
const named = (text, kind = "name") => html("bdi", { class: kind, dir: "ltr", title: printable(text) }, text);

/** @type {(tone: string, text: string) => Element} */
const pill = (tone, text) => html("span", { class: `pill ${tone}` }, text);

/** @type {(text: string) => Element} */
const note = (text) => html("p", { class: "note" }, text);

/** @type {(left: number) => Element[]} */
const more = (left) => (left > 0 ? [note(`And ${left.toLocaleString("en")} more.`)] : []);

/**
 * @param {Record<string, string>} columns the class of each, by its heading
 * @param {Content[][]} rows
 * @param {number} most how many rows to show
 * @param {string} none what to say if there are no rows
 * @returns {Element[]}
 */
function table(columns, rows, most, none) {
  if (rows.length === 0) return [note(none)];
  const kinds = Object.values(columns);
  /** @type {(tag: string, cells: Content[]) => Element} */
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell, i) => html(tag, { class: kinds[i] ?? "" }, cell)));
  const head = html("thead", {}, row("th", Object.keys(columns)));
  const body = html("tbody", {}, ...rows.slice(0, most).map((cells) => row("td", cells)));
  return [html("div", { class: "scroll" }, html("table", {}, head, body)), ...more(rows.length - most)];
}
