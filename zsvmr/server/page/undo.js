// One history for trims, marks and selections.

import { $ } from "./dom.js";

const done = [], undone = [];

/** Do `redo` now. Steps in a row with the same `run` are undone as one. */
export function perform(label, redo, undo, run = null) {
  const continues = run && done.at(-1)?.run === run && !undone.length;
  done.push({ label, redo, undo: continues ? done.pop().undo : undo, run });
  undone.length = 0;
  redo();
  draw();
}

function travel(from, to, action) {
  if (!from.length) return;
  to.push(from.pop());
  to.at(-1)[action]();
  draw();
}

export const undo = () => travel(done, undone, "undo");
export const redo = () => travel(undone, done, "redo");

function draw() {
  for (const [id, verb, steps] of [["undo", "Undo", done], ["redo", "Redo", undone]]) {
    const label = `${verb} ${steps.at(-1)?.label ?? ""}`.trim();
    Object.assign($(id), { ariaDisabled: !steps.length, title: label, ariaLabel: label });
  }
}

$("undo").onclick = undo;
$("redo").onclick = redo;
draw();
