// What is said, beside the player. It follows the playhead, seeks on a click, and makes a moment of selected words.

import { get } from "./api.js";
import { $, clamp, make, on } from "./dom.js";
import { when } from "./times.js";

const LEFT_ALONE_MS = 4000; // After the user has scrolled, it does not follow for this long.
const box = $("lines");

let file = null, lines = [], current = -1, spoken = null, anchor = null, touched = -Infinity, playhead = 0;
let handlers = { seek() {}, take() {} };

export const listen = (given) => (handlers = given);
export const focus = () => box.focus();

/** Each line is one text node, and each word knows its place in it, so that hours of speech stay light. */
export async function open(next) {
  if (next !== file) show([]);
  file = next;
  const found = file ? await get("item/transcript", { video: file.id }).catch(() => []) : [];
  if (next === file && (found.length !== lines.length)) show(found);
}

export const refresh = () => file && !lines.length && open(file);

function show(found) {
  lines = found.map((words) => {
    let text = "";
    const placed = words.map(([word, start, end]) => ({ start, end, from: text.length, to: (text += word).length }));
    return { words: placed, node: new Text(text), start: placed[0].start };
  });
  const rows = new DocumentFragment();
  for (const { start, node } of lines) rows.append(make("p", {}, make("time", {}, when(file, start, 0)), make("span", { dir: "auto" }, node)));
  box.replaceChildren(rows);
  [current, spoken, anchor] = [-1, null, null];
  $("transcript").hidden = !lines.length;
  follow(playhead);
}

function follow(time) {
  playhead = time;
  const index = lines.findLastIndex(({ start }) => start <= time + 0.01), line = lines[index];
  if (index !== current) {
    box.children[current]?.removeAttribute("aria-current");
    const row = box.children[(current = index)];
    row?.setAttribute("aria-current", true);
    if (row && performance.now() - touched > LEFT_ALONE_MS) reveal(row);
  }
  const word = line?.words.findLast(({ start }) => start <= time + 0.01);
  if (word === spoken) return;
  spoken = word;
  const ranges = word ? [new StaticRange({ startContainer: line.node, startOffset: word.from, endContainer: line.node, endOffset: word.to })] : [];
  CSS.highlights?.set("spoken", new Highlight(...ranges));
}

/** Scrolls the transcript alone, and never the page. */
function reveal(row) {
  const top = row.offsetTop - box.scrollTop;
  if (top < 0 || top + row.offsetHeight > box.clientHeight) box.scrollTop = row.offsetTop - box.clientHeight / 3;
}

function chosen() {
  const selected = getSelection();
  if (selected.isCollapsed || !selected.getRangeAt(0).intersectsNode(box)) return null;
  const range = selected.getRangeAt(0);
  const touches = lines.filter(({ node }) => range.intersectsNode(node)).map(({ node, words }) => {
    const from = range.startContainer === node ? range.startOffset : 0, to = range.endContainer === node ? range.endOffset : Infinity;
    const text = (word) => node.data.slice(word.from, word.to);
    const held = words.filter((word) => word.from + text(word).trimEnd().length > from && word.to - text(word).trimStart().length < to);
    return { held, said: held.map(text).join("").trim() };
  }).filter(({ held }) => held.length);
  if (!touches.length) return null;
  return { start: touches[0].held[0].start, end: touches.at(-1).held.at(-1).end, said: touches.map(({ said }) => said).join(" ") };
}

function take() {
  const words = chosen();
  if (!words) return;
  getSelection().removeAllRanges();
  handlers.take(words);
}

function selectLines(one, other) {
  const [first, last] = [Math.min(one, other), Math.max(one, other)].map((index) => lines[index].node);
  getSelection().setBaseAndExtent(first, 0, last, last.length);
}

box.onclick = (event) => {
  const line = lines[[...box.children].indexOf(event.target.closest("p"))], { isCollapsed, anchorNode, anchorOffset } = getSelection();
  if (!line || !isCollapsed) return;
  const isOnWord = anchorNode === line.node && !event.target.closest("time");
  handlers.seek(isOnWord ? (line.words.find(({ to }) => anchorOffset < to) ?? line.words.at(-1)).start : line.start);
};

box.onkeydown = (event) => {
  const way = { ArrowUp: -1, ArrowDown: 1 }[event.key], from = Math.max(0, current);
  if (!way && event.key !== "Enter") return;
  event.preventDefault();
  touched = -Infinity;
  if (!way) return chosen() || selectLines(from, from), take();
  const to = clamp(current + way, 0, lines.length - 1);
  anchor = event.shiftKey ? (chosen() && anchor) ?? from : null;
  if (event.shiftKey) selectLines(anchor, to);
  else getSelection().removeAllRanges();
  handlers.seek(lines[to].start);
};

for (const event of ["wheel", "pointerdown"]) box.addEventListener(event, () => (touched = performance.now()), { passive: true });
document.addEventListener("selectionchange", () => ($("take").ariaDisabled = !chosen()));
$("take").onpointerdown = (event) => event.preventDefault(); // The words stay selected.
$("take").onclick = take;
on("time", follow);
