// One moment at a time: the player, the timeline, and the controls between them.

import * as address from "./address.js";
import { frames, get } from "./api.js";
import { $, clamp, emit, on, setIcon } from "./dom.js";
import * as drafts from "./drafts.js";
import { own, shown } from "./moments.js";
import * as player from "./player.js";
import * as plots from "./plots.js";
import * as region from "./region.js";
import * as selection from "./selection.js";
import * as timeline from "./timeline.js";
import { clock, day, fromWall, when } from "./times.js";
import * as transcript from "./transcript.js";

const NEAR = 0.1, JUMPS_A_VIEW = 20, NEW_SECONDS = 5, SHORTEST_GAP = 1;
const REACH = 2; // An end that is marked within this many seconds of a finished moment extends it.

export let moment = null;
let footage = null; // What the server said of the file on stage, or null if it could not be opened.
let version = null, curvesOf = null, turn = 0;
let resting = false; // On the thumbnail's frame, which says more than the first one, until the player is touched.

const versionOf = ({ id, key, missing }) => JSON.stringify([id, key, missing]);
const extentOf = ({ start, duration, files }) => JSON.stringify([start, duration, files]);

export async function open(next, play) {
  const mine = ++turn, { file } = next;
  [moment, resting, version] = [next, !play, versionOf(file)];
  region.close();
  player.pause();
  if (footage?.version !== version) {
    footage = null;
    player.close();
    $("timeline").hidden = true;
    plots.set({ curves: [], activity: null, gaps: [] });
    curvesOf = null;
  }
  $("screen").style.setProperty("--glow", file.missing ? "none" : `url("${frames(file, [shown(next)])}")`);
  emit("work");
  try {
    if (file.missing) throw new Error("The file is missing.");
    const found = footage ?? { ...(await describe(file)), version };
    if (mine !== turn) return;
    if (found !== footage) {
      footage = found;
      showExtras(file);
    }
  } catch (error) {
    if (mine !== turn) return;
    transcript.open(null);
    return player.note(error.message);
  }
  const span = moment.key === file.id ? datesAsked(file) : null;
  $("timeline").hidden = false;
  region.fit(footage);
  timeline.show(moment, footage, span);
  player.open(footage.parts, span?.start ?? (play ? moment.start : shown(moment)));
  showCurves();
  if (play) player.play(moment.end);
}

function datesAsked(file) {
  const { since, until } = address.view();
  if (!file.clocks || !(since || until)) return null;
  const [start, end] = [since ? fromWall(file, since) : 0, until ? fromWall(file, until) : Infinity].map((time) => clamp(time, file.start, file.duration));
  return start < end ? { start, end } : null;
}

async function describe(file) {
  const extent = extentOf(file), parts = await get("item/parts", { video: file.id });
  return { ...(await get("info", { video: parts[0].id })), parts, extent };
}

function showExtras(file) {
  const { parts } = footage, gaps = parts.slice(1).map((part, at) => ({ start: parts[at].end, end: part.start }));
  plots.set({ gaps: gaps.filter(({ start, end }) => end - start >= SHORTEST_GAP) });
  transcript.open(file);
  if (file.files) showActivity(footage, file);
}

/** The server measures a little more for each request. */
async function showActivity(opened, file) {
  const mine = (opened.measuring = {});
  for (let measured = 0; measured < 1;) {
    const activity = await get("item/activity", { video: file.id }).catch(() => null);
    if (!activity || opened !== footage || opened.measuring !== mine) return;
    plots.set({ activity });
    ({ measured } = activity);
  }
}

async function showCurves() {
  const asked = { ...address.asked(), video: moment.file.id }, wanted = JSON.stringify(asked);
  if (curvesOf === wanted) return;
  curvesOf = wanted;
  plots.set({ curves: [] });
  const curves = address.isSearch() ? await get("item/curves", asked).catch(() => []) : [];
  if (curvesOf === wanted) plots.set({ curves });
}

export function close() {
  [moment, footage, turn] = [null, null, turn + 1];
  region.close();
  player.close();
}

on("work", () => {
  if (!moment) return;
  moment = drafts.latest(moment);
  if (version !== versionOf(moment.file)) return queueMicrotask(reopen);
  if (footage && footage.extent !== extentOf(moment.file)) extend(footage, moment.file);
  const selected = Boolean(selection.find(moment));
  $("playing").textContent = moment.file.name;
  $("select").ariaPressed = selected;
  $("select").lastChild.textContent = selected ? "Selected" : "Select";
  setIcon($("select"), selected ? "done" : "add");
  timeline.update(moment);
  plots.set({ steps: moment.steps.length > 1 ? moment.steps : [] });
});

/** The file has gone, or come back. */
const reopen = () => moment && version !== versionOf(moment.file) && open(moment, false);

async function extend(opened, file) {
  opened.extent = extentOf(file);
  const parts = await get("item/parts", { video: file.id }).catch(() => null);
  if (!parts || opened !== footage) return;
  footage.parts = player.setParts(parts);
  timeline.refit();
  showExtras(file);
}

/** Inside the moment, play to its end. At its end, play it again. Anywhere else, play on. */
export function toggle() {
  if (player.isPlaying()) return player.pause();
  const atAnEnd = [moment.end, moment.file.duration].some((end) => Math.abs(player.time() - end) < NEAR);
  if (resting || atAnEnd) seek(moment.start);
  player.play(stopFor(player.time()));
}

const stopFor = (time) => (time < moment.end - NEAR ? moment.end : Infinity);

function seek(time, dragging) {
  resting = false;
  player.seek(time, dragging);
  player.stopAt(stopFor(time));
}

/** Put a new moment on the stage, and leave the one that was there as it is. */
function begin(start, end, fields = {}) {
  const [from, to] = [start, end].map((time) => Number(clamp(time, moment.file.start, moment.file.duration).toFixed(3)));
  if (to - from < timeline.SHORTEST / 2) return;
  const previous = moment;
  moment = { ...own(moment.file, from, to), ...fields };
  emit("mark", { moment, previous });
  player.stopAt(Infinity);
}

/** Start or end the moment at the playhead. Where that would overwrite finished work, it begins another. */
function markEnd(side) {
  if (!footage) return;
  const time = Number(player.time().toFixed(3)), { start, end } = moment;
  const isFinished = Boolean(selection.find(moment)) || !moment.query;
  resting = false;
  if (side === "start" && (time > end - timeline.SHORTEST || (isFinished && time < start - REACH))) return begin(time, time + NEW_SECONDS);
  if (side === "end" && time < start + timeline.SHORTEST) return time < start && begin(time - NEW_SECONDS, time);
  drafts.trim(moment, { start, end, [side]: time });
  player.stopAt(Infinity);
}

const step = (event) => seek(player.time() + timeline.stride(event));
const jump = (way) => seek(player.time() + (way * timeline.width()) / JUMPS_A_VIEW);

export const keys = {
  " ": toggle,
  arrowleft: step,
  arrowright: step,
  ",": () => jump(-1),
  ".": () => jump(1),
  i: () => markEnd("start"),
  o: () => markEnd("end"),
  n: () => footage && begin(player.time(), player.time() + NEW_SECONDS),
  z: () => timeline.zoom(),
  "+": () => timeline.zoomBy(2),
  "=": () => timeline.zoomBy(2),
  "-": () => timeline.zoomBy(1 / 2),
  s: () => drafts.toggle(moment),
  m: () => footage && address.go({ ...address.filters(), in: null, like: [{ file: moment.file, at: player.time() }] }),
  r: () => footage && region.open(moment.file),
  t: transcript.focus,
};

const buttons = { play: " ", "mark-in": "i", "mark-out": "o", "mark-new": "n", zoom: "z", closer: "+", wider: "-", select: "s", like: "m", draw: "r" };
for (const [id, key] of Object.entries(buttons)) $(id).onclick = keys[key];
$("picture").onclick = toggle;
$("picture").ondblclick = () => (document.fullscreenElement ? document.exitFullscreen() : $("picture").requestFullscreen());

on("time", (time) => {
  const { file } = moment;
  $("clock").textContent = file.clocks ? `${when(file, time)} · ${day(file, time)}` : `${clock(time)} / ${clock(file.duration)}`;
});

timeline.listen({
  seek,
  trim(side, ends, { dragging, run }) {
    player.pause();
    if (!dragging) drafts.trim(moment, ends, run);
    seek(side === "start" ? ends.start : ends.end - NEAR / 2, dragging);
  },
});

transcript.listen({
  seek,
  take({ start, end, said }) {
    begin(start, end, { said, source: "speech" });
    selection.add([moment]);
    seek(start);
  },
});
