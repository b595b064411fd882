// The open selection. A change shows at once, and waits in a queue until the server has it on disk.

import { get, request } from "./api.js";
import { count, emit, remember, remembered } from "./dom.js";
import { fromServer, isSame, toServer } from "./moments.js";
import { perform } from "./undo.js";

const FIRST_NAME = "Selection", CHANGES_A_REQUEST = 250;
const LARGEST_KEPT_ALIVE = 60_000; // Browsers finish a request up to this size after its tab is closed.

export let name = remembered("selection-name", null), names = [], moments = [], path = "", trouble = "";
const queue = remembered("unsaved", []); // Of { name, changes }.
const renamed = new Map();
let byKey = new Map(), stamp = null, saving = null, edits = 0;
let isStale = false; // A change that is on screen was refused.

export const isSaved = () => !queue.length;
/** The selected moment that is this one, or covers the same stretch. */
export const find = (moment) => byKey.get(moment.key) ?? moments.find((each) => isSame(each, moment));

function show(next) {
  [moments, byKey] = [next, new Map(next.map((each) => [each.key, each]))];
  emit("work");
}

function adopt(answer) {
  ({ path, stamp } = answer);
  isStale = false;
  show(answer.moments.map(fromServer));
}

/** Take in what other tabs have done. With `force`, the library has changed, and with it perhaps names and keys. */
export async function refresh(force = false) {
  await save();
  const began = edits, listed = await get("selections");
  if (began !== edits || !isSaved()) return;
  const before = JSON.stringify(names), isGone = !name || (stamp && !listed.some((each) => each.name === name));
  if (isGone) setName(listed[0]?.name ?? FIRST_NAME);
  names = [...new Set([name, ...listed.map((each) => each.name)])].sort((a, b) => a.localeCompare(b));
  const now = listed.find((each) => each.name === name)?.stamp ?? null;
  if (force || isGone || isStale || now !== stamp) await read(now);
  else if (before !== JSON.stringify(names)) emit("work");
}

async function read(expected) {
  const began = edits;
  try {
    const answer = await get("selection", { name });
    if (began !== edits) return;
    if (!path) trouble = "";
    adopt(answer);
  } catch (error) {
    if ([0, 401].includes(error.status)) throw error;
    if (began !== edits) return;
    trouble = error.message;
    adopt({ path: "", stamp: expected, moments: [] });
  }
}

function setName(next) {
  remember("selection-name", (name = next));
  [stamp, path] = [null, ""];
  edits++;
}

export function open(next) {
  setName(next);
  names = [...new Set([...names, name])];
  show([]);
  return refresh(true).catch(() => {});
}

/** Resolves when the queue is empty, or stuck. The next call tries again. */
export const save = () => (saving ??= drain().finally(() => (saving = null)));

async function drain() {
  while (queue.length) {
    const [first] = queue, body = JSON.stringify(first.changes);
    let answer = null;
    try {
      const keepalive = new Blob([body]).size < LARGEST_KEPT_ALIVE;
      answer = await get("selection", { name: first.name }, { method: "PATCH", body, keepalive });
      trouble = "";
    } catch (error) {
      const isRefused = [413, 422].includes(error.status);
      trouble = `${isRefused ? "Not saved" : "Not saved yet"}. ${error.message}`;
      if (!isRefused) return emit("work");
      isStale = true;
    }
    queue.shift();
    remember("unsaved", queue);
    edits++;
    if (answer && isSaved() && first.name === name) adopt(answer);
    else emit("work");
  }
}

/** Each change is { key }, with a new `moment`, a key to go `before` ("" for the end), or `remove`. */
function apply(target, changes) {
  while (renamed.has(target)) target = renamed.get(target);
  const sent = changes.map((change) => ({ ...change, moment: change.moment && toServer(change.moment) }));
  const isTrim = ({ changes: [only, ...more] }) => only?.moment && only.key === changes[0].key && !("before" in only) && !more.length;
  // A key that is held down trims faster than the disk is written. The first in the queue may be on its way.
  if (queue.length > 1 && queue.at(-1).name === target && isTrim({ changes }) && isTrim(queue.at(-1))) queue.pop();
  do queue.push({ name: target, changes: sent.splice(0, CHANGES_A_REQUEST) });
  while (sent.length);
  remember("unsaved", queue);
  edits++;
  if (target !== name) return open(target);
  const next = [...moments], placeOf = (key) => (next.findIndex((each) => each.key === key) + 1 || next.length + 1) - 1;
  for (const { key, moment, before, remove } of changes) {
    const place = placeOf(key), [old] = next.splice(place, 1);
    if (!remove && (moment ?? old)) next.splice(before === undefined ? place : placeOf(before), 0, moment ?? old);
  }
  show(next);
  save();
}

function change(label, changes, reverse) {
  const target = name;
  if (changes.length) perform(label, () => apply(target, changes), () => apply(target, reverse));
}

const putting = (moment) => ({ key: moment.key, moment });
const removing = ({ key }) => ({ key, remove: true });
const after = (moment) => moments[moments.indexOf(moment) + 1]?.key ?? "";

/** Returns how many were new. */
export function add(wanted) {
  const fresh = [];
  for (const each of wanted) if (!find(each) && !fresh.some((other) => isSame(other, each))) fresh.push(each);
  change(`selecting ${count(fresh.length, "moment")}`, fresh.map(putting), fresh.map(removing));
  return fresh.length;
}

export function remove(unwanted) {
  const keys = new Set(unwanted.map((each) => find(each)?.key)), gone = moments.filter(({ key }) => keys.has(key));
  const back = gone.toReversed().map((moment) => ({ ...putting(moment), before: after(moment) }));
  change(`removing ${count(gone.length, "moment")}`, gone.map(removing), back);
}

export function move(key, place) {
  const moment = byKey.get(key), before = moments.filter((each) => each !== moment)[place]?.key ?? "";
  if (moment && place >= 0 && before !== after(moment)) change("the move", [{ key, before }], [{ key, before: after(moment) }]);
}

/** Not a step of its own in the history. */
export const update = (moment) => apply(name, [putting(moment)]);

export async function create(wanted) {
  if (names.includes(wanted)) throw new Error(`There is a selection called ${wanted} already.`);
  await request("selection", { name: wanted }, { method: "PATCH", body: "[]" });
  renamed.delete(wanted);
  await open(wanted);
}

export async function rename(to) {
  if (to === name) return;
  await save();
  await request("selection/rename", { name, to }, { method: "POST" });
  renamed.set(name, to).delete(to);
  await open(to);
}

export function discard() {
  const [target, kept] = [name, moments];
  const drop = async () => {
    await save();
    await request("selection", { name: target }, { method: "DELETE" });
    await open(names.find((each) => each !== target) ?? FIRST_NAME);
  };
  const fail = (error) => ((trouble = `Not deleted. ${error.message}`), emit("work"));
  perform(`deleting ${target}`, () => drop().catch(fail), () => apply(target, kept.map(putting)));
}

addEventListener("beforeunload", (event) => (queue.length > 1 || (queue.length && trouble)) && event.preventDefault());
