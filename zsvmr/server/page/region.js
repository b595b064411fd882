// The part of the picture in which to look for movement, in fractions of it: drawn with the mouse, or set with keys.

import * as address from "./address.js";
import { $, clamp, on } from "./dom.js";

const SMALLEST = 0.02, STEP = 0.05, USUAL = [0.25, 0.25, 0.5, 0.5];
const root = $("region");
let file = null, box = USUAL;

const asked = () => address.view().region?.split(",").map(Number);

function draw(next) {
  const [width, height] = next.slice(2).map((side) => clamp(side, SMALLEST, 1));
  box = [clamp(next[0], 0, 1 - width), clamp(next[1], 0, 1 - height), width, height];
  ["left", "top", "width", "height"].forEach((name, index) => (root.firstElementChild.style[name] = `${box[index] * 100}%`));
}

export const fit = ({ width, height }) => root.style.setProperty("--aspect", width / height);

export function open(next) {
  if (file) return close();
  file = next;
  show();
  root.focus();
}

export function close() {
  if (document.activeElement === root) $("draw").focus({ preventScroll: true });
  file = null;
  show();
}

function show() {
  Object.assign(root, { hidden: !file && !asked(), inert: !file });
  $("region-help").hidden = !file;
  $("draw").ariaPressed = Boolean(file);
  draw(asked() ?? USUAL);
}

/** Rounded down, so that it never passes the picture's edge. */
function search() {
  const region = box.map((share) => Math.floor(share * 1000 + 1e-6) / 1000).join(), video = file.id;
  close();
  address.go({ ...address.filters(), in: null, motion: "true", all: "true", region, video });
}

root.onpointerdown = (down) => {
  const frame = root.getBoundingClientRect();
  const at = (event) => [(event.clientX - frame.left) / frame.width, (event.clientY - frame.top) / frame.height].map((each) => clamp(each, 0, 1));
  const [x, y] = at(down);
  let hasMoved = false;
  root.setPointerCapture(down.pointerId);
  root.onpointermove = (event) => {
    const [toX, toY] = at(event);
    hasMoved ||= Math.hypot(toX - x, toY - y) > SMALLEST;
    if (hasMoved) draw([Math.min(x, toX), Math.min(y, toY), Math.abs(toX - x), Math.abs(toY - y)]);
  };
  root.onpointerup = root.onpointercancel = ({ type }) => {
    root.onpointermove = root.onpointerup = root.onpointercancel = null;
    if (hasMoved && type === "pointerup") search();
  };
};

root.onkeydown = (event) => {
  const [axis, way] = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1] }[event.key] ?? [];
  const action = { Enter: search, Escape: close }[event.key], index = axis + 2 * event.shiftKey;
  if (!way && !action) return;
  event.preventDefault();
  if (action) action();
  else draw(box.with(index, box[index] + way * STEP));
};

on("view", close);
