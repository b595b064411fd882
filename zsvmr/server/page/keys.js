// Keyboard shortcuts. A key belongs first to the control that has the focus.

import { $ } from "./dom.js";
import * as exporting from "./export.js";
import * as results from "./results.js";
import * as stage from "./stage.js";
import { redo, undo } from "./undo.js";

const anywhere = { "/": () => $("query").select(), "?": () => $("keys").togglePopover(), e: exporting.start };
const onStage = {
  ...stage.keys,
  j: () => results.neighbour(1),
  k: () => results.neighbour(-1),
  arrowdown: () => results.neighbour(1),
  arrowup: () => results.neighbour(-1),
  a: results.selectAll,
  y: () => results.judge("like"),
  x: () => results.judge("unlike"),
};
const REPEATABLE = /^(arrow.*|[,.+=jk-])$/;

// Space presses a button that was reached by keyboard, but plays if the button was only clicked.
let clicked = false;
addEventListener("click", (event) => event.detail && (clicked = Boolean(event.target.closest("button"))), true);
addEventListener("keydown", (event) => event.key === "Tab" && (clicked = false), true);

function actionFor(event) {
  const key = event.key?.toLowerCase(), { target } = event;
  if (target.closest("dialog") || event.defaultPrevented || event.altKey) return null;
  if (target.matches("input, select")) return key === "escape" && (() => target.blur());
  if (event.ctrlKey || event.metaKey) return { z: event.shiftKey ? redo : undo, y: redo }[key];
  if (key === " " && target.matches(clicked ? ".open" : "button")) return null;
  if (key?.startsWith("arrow") && target.closest("#tray, [popover]")) return null;
  const action = anywhere[key] ?? (stage.moment && onStage[key]);
  return action && event.repeat && !REPEATABLE.test(key) ? () => {} : action;
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
});
