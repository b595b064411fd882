// Making elements, and telling other modules of a change. Text only ever enters the page as text.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const icon = (name) => shape("svg", { class: "icon", "aria-hidden": true }, shape("use", { href: `#i-${name}` }));
export const setIcon = (button, name) => button.querySelector("use").setAttribute("href", `#i-${name}`);
export const iconButton = (name, label, properties) => make("button", { ariaLabel: label, title: label, ...properties }, icon(name));
export const tell = (element, text) => Object.assign(element, { hidden: !text, textContent: text ?? "" });

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const bus = new EventTarget();
export const on = (name, listener) => bus.addEventListener(name, (event) => listener(event.detail));
export const emit = (name, detail) => void bus.dispatchEvent(new CustomEvent(name, { detail }));

/** What this tab keeps through reloads. */
export const remembered = (name, usual) => JSON.parse(sessionStorage.getItem(name)) ?? usual;
export function remember(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    sessionStorage.removeItem(name); // Over the browser's quota. It is still held in memory.
  }
}

const drawn = new WeakMap();

/** Make `list` show `items`, each with a `key`. Only those that differ from last time are built, and the focus stays. */
export function sync(list, items, build) {
  const before = drawn.get(list) ?? new Map(), after = new Map();
  const buttons = (element) => [...element.querySelectorAll("button")];
  const [heldKey, held] = [...before].find(([, { element }]) => element.contains(document.activeElement)) ?? [];
  const row = held && [...list.children].indexOf(held.element), column = held && buttons(held.element).indexOf(document.activeElement);
  for (const item of items) {
    const state = JSON.stringify(item), old = before.get(item.key);
    after.set(item.key, old?.state === state ? old : { state, element: build(item) });
  }
  for (const [key, old] of before) if (after.get(key) !== old) old.element.remove();
  let next = list.firstChild;
  for (const { element } of after.values()) {
    if (element === next) next = next.nextSibling;
    else list.insertBefore(element, next);
  }
  drawn.set(list, after);
  const heir = held && (after.get(heldKey)?.element ?? list.children[Math.min(row, items.length - 1)]);
  if (heir && !heir.contains(document.activeElement)) buttons(heir)[column]?.focus({ preventScroll: true });
}
