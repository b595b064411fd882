// Plays a video, or a recording of many files, on its own clock: each file itself if the browser can, and otherwise
// converted stretches of it. Until the browser has the right frame, a still from the server covers it.

import { get, media, request } from "./api.js";
import { $, clamp, emit, setIcon, tell } from "./dom.js";
import * as still from "./still.js";

// The first stretch is short, so that it comes soon. Each later one is converted while the one before it plays.
const FIRST_STRETCH = 5, LONGEST_STRETCH = 20, LAST_FRAME = 0.04;
const video = document.querySelector("video");
const kind = () => (video.canPlayType('video/mp4; codecs="avc1.640028, mp4a.40.2"') ? "mp4" : "webm");

let parts = []; // The files, each with its `start` and `end` on the clock.
let loaded = null; // { part, start, end, converted }, on that clock.
let target = 0; // Where to be, unless the browser is playing.
let until = null; // Where to stop; null while paused.
let turn = 0; // Rises with each load, so that a late answer is dropped.

const isThere = () => Boolean(loaded) && video.readyState >= video.HAVE_CURRENT_DATA && !video.seeking;
const partAt = (time) => parts.find((part) => time < part.end) ?? parts.at(-1);

export const isPlaying = () => until !== null;
export const time = () => (isPlaying() && isThere() ? loaded.start + video.currentTime : target);

export function open(files, at) {
  const isSame = loaded && files.includes(loaded.part) && !video.error;
  if (isSame) pause();
  else close();
  parts = files;
  seek(at);
}

/** The recording has gained or lost files. Playing goes on. */
export function setParts(files) {
  const known = new Map(parts.map((part) => [`${part.id} ${part.start}`, part]));
  parts = files.map((part) => known.get(`${part.id} ${part.start}`) ?? part);
  emit("time", time());
  return parts;
}

export function close() {
  pause();
  unload();
  parts = [];
  still.clear();
  note("");
}

/** A time between two files goes to the later one. While `dragging`, nothing new is loaded. */
export function seek(to, dragging = false) {
  if (!parts.length) return;
  const part = partAt(to);
  target = clamp(to, part.start, Math.max(part.start, part.end - LAST_FRAME));
  if (loaded?.part === part && loaded.start <= target && target < loaded.end) {
    if (video.readyState) video.currentTime = target - loaded.start;
    else still.show(part, target - part.start);
  } else {
    if (isThere()) still.hold(video);
    unload();
    still.show(part, target - part.start);
    if (!dragging) load(FIRST_STRETCH);
  }
  emit("time", target);
}

export function play(end) {
  if (!parts.length) return;
  const wasPlaying = isPlaying();
  until = end;
  if (!loaded) load(FIRST_STRETCH);
  else if (video.readyState) resume();
  if (!wasPlaying) requestAnimationFrame(follow);
  showButton();
}

export function pause() {
  [target, until] = [time(), null];
  video.pause();
  showButton();
}

export const stopAt = (end) => isPlaying() && (until = end);

export function note(text, busy = false) {
  tell($("screen-note"), text).className = busy ? "busy" : "";
}

function unload() {
  turn++;
  if (!loaded) return;
  loaded = null;
  video.removeAttribute("src");
  video.load();
  note("");
}

const isPlayable = (part) =>
  (part.playable ??= get("info", { video: part.id }).then(({ type }) => Boolean(type && video.canPlayType(type))));
const stretchOf = (part, from, length) => {
  const start = Math.floor(from - part.start + LAST_FRAME / 2);
  return { start, end: Math.min(start + length, part.end - part.start), kind: kind() };
};
const nextLength = () => (loaded.converted ? Math.min(2 * (loaded.end - loaded.start), LONGEST_STRETCH) : FIRST_STRETCH);

/** Nothing is converted for a player that is paused. */
async function load(length) {
  const mine = ++turn, part = partAt(target);
  try {
    const converted = !(await isPlayable(part));
    if (mine !== turn || (converted && !isPlaying())) return;
    const stretch = converted ? stretchOf(part, target, Math.ceil(length)) : { start: 0, end: part.end - part.start };
    loaded = { part, converted, stretch, start: part.start + stretch.start, end: part.start + stretch.end };
    video.src = converted ? media("preview", part, stretch) : media("video", part);
    note(converted ? "Converting for this browser" : "", true);
  } catch (error) {
    part.playable = null;
    if (mine === turn) fail(error.message);
  }
}

function fail(reason) {
  pause();
  unload();
  note(reason);
}

/** Where playing goes on after what is loaded, or null at the very end. */
function following() {
  const part = partAt(loaded.end + LAST_FRAME);
  return part.end > loaded.end + LAST_FRAME ? { part, from: Math.max(part.start, loaded.end) } : null;
}

async function prepareNext() {
  const next = following(), length = Math.ceil(nextLength());
  if (!next || next.from >= until || (await isPlayable(next.part))) return;
  await (await request("preview", { video: next.part.id, ...stretchOf(next.part, next.from, length) })).body.cancel();
}

function resume() {
  video.play().catch((error) => error.name === "NotAllowedError" && pause());
  prepareNext().catch(() => {}); // Loading it meets the same fault, and names it.
}

function stopIfDue() {
  if (!isPlaying() || time() < until - LAST_FRAME) return;
  const end = until;
  pause();
  seek(end - LAST_FRAME);
}

function follow() {
  stopIfDue();
  if (!isPlaying()) return;
  emit("time", time());
  requestAnimationFrame(follow);
}

function showButton() {
  setIcon($("play"), isPlaying() ? "pause" : "play");
  $("play").ariaLabel = isPlaying() ? "Pause" : "Play";
}

async function recover() {
  if (!loaded) return;
  const { part, converted, stretch } = loaded, mine = turn;
  if (!converted) {
    part.playable = Promise.resolve(false);
    unload();
    return seek(target);
  }
  const asking = request("preview", { video: part.id, ...stretch });
  const reason = await asking.then(() => "This browser cannot play the video.", (error) => error.message);
  if (mine === turn) fail(reason);
}

video.addEventListener("error", recover);
video.addEventListener("timeupdate", () => {
  target = time();
  stopIfDue(); // A hidden tab gets no animation frames.
});
video.addEventListener("loadedmetadata", () => {
  if (!loaded) return;
  if (!video.videoWidth) return recover();
  video.currentTime = target - loaded.start;
  note("");
  if (isPlaying()) resume();
});
for (const event of ["loadeddata", "seeked", "canplay"]) video.addEventListener(event, () => isThere() && still.clear());
video.addEventListener("ended", () => {
  const next = loaded && following();
  if (!isPlaying() || !next) return pause();
  const length = nextLength();
  still.hold(video);
  unload();
  target = next.from;
  load(length);
});
$("mute").onclick = () => {
  $("mute").ariaPressed = video.muted = !video.muted;
  setIcon($("mute"), video.muted ? "muted" : "sound");
};
