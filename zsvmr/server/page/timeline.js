// The stretch of time in view, with its strip of frames, its ticks, a playhead and two ends to drag.

import { frames } from "./api.js";
import { $, clamp, make, on } from "./dom.js";
import * as plots from "./plots.js";
import { day, wall, when } from "./times.js";

export const SHORTEST = 0.1;
const SMALL_SHARE = 0.06, CLOSEST_VIEW = 2, TICK_PIXELS = 76, STEADY_PIXELS = 3, FILM_DELAY_MS = 150, MOST_FRAMES = 24, DAY = 86400;
const TICKS = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, DAY, 2 * DAY, 7 * DAY];
const root = $("timeline");

let moment = null, aspect = 16 / 9, view = { start: 0, end: 1 }, playhead = 0, filming, isDragging = false;
let handlers = { seek() {}, trim() {} };

export const listen = (given) => (handlers = given);
export const width = () => view.end - view.start;
export function stride(event) {
  const way = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
  return way * (event.shiftKey ? 1 : 0.1);
}

const share = (time) => (time - view.start) / width();
const place = (name, time) => root.style.setProperty(`--${name}`, clamp(share(time), 0, 1));
const whole = () => moment.file.duration - moment.file.start;
const isZoomed = () => width() < whole() - SHORTEST;

/** `span` is what to have in view, if not the moment's surroundings. */
export function show(next, info, span) {
  [moment, aspect] = [next, info.width / info.height];
  $("film").style.backgroundImage = "";
  if (span) look(span.start, span.end - span.start);
  else zoom(moment.end - moment.start < SMALL_SHARE * whole());
}

/** Another form of the moment, or another moment, in the same view. */
export function update(next) {
  if (isDragging || moment?.file !== next.file) return;
  moment = next;
  drawEnds();
}

/** The footage has grown, or lost its start. */
export const refit = () => moment && look(view.start, $("zoom").ariaPressed === "true" ? width() : Infinity);

export function zoom(close = !isZoomed()) {
  if (!moment) return;
  const margin = Math.max(CLOSEST_VIEW, (moment.end - moment.start) * 1.5);
  look(moment.start - margin, close ? moment.end - moment.start + 2 * margin : Infinity);
}

export function zoomBy(factor, about = clamp(playhead, view.start, view.end)) {
  if (!moment) return;
  const length = Math.max(CLOSEST_VIEW, width() / factor);
  look(about - share(about) * length, length);
}

function look(from, wanted) {
  const length = clamp(wanted, Math.min(CLOSEST_VIEW, whole()), whole());
  const start = clamp(from, moment.file.start, moment.file.duration - length);
  view = { start, end: start + length };
  $("zoom").ariaPressed = isZoomed();
  draw();
}

function draw() {
  if (!moment || !root.clientWidth) return;
  clearTimeout(filming);
  filming = setTimeout(drawFilm, $("film").style.backgroundImage ? FILM_DELAY_MS : 0);
  drawTicks();
  plots.look(view);
  drawEnds();
  drawPlayhead();
}

function drawFilm() {
  const number = clamp(Math.round(root.clientWidth / (aspect * $("film").clientHeight)) || 1, 1, MOST_FRAMES);
  const times = Array.from({ length: number }, (_, index) => view.start + ((index + 0.5) * width()) / number);
  if (!moment.file.missing) $("film").style.backgroundImage = `url("${frames(moment.file, times, 160)}")`;
}

/** On a wall clock, ticks fall on its round times, and midnight gives the day. */
function drawTicks() {
  const { file } = moment, step = TICKS.find((each) => (each / width()) * root.clientWidth >= TICK_PIXELS) ?? width();
  const reading = (time) => (file.clocks ? wall(file, time) : time), ticks = [];
  const last = 1 - TICK_PIXELS / 2 / root.clientWidth;
  for (let time = view.start + Math.ceil(reading(view.start) / step) * step - reading(view.start); share(time) < last; time += step) {
    let label = when(file, time, step < 1 ? 1 : 0);
    if (file.clocks && step >= 60) label = label.startsWith("00:00") ? day(file, time).replace(/,? \d+$/, "") : label.slice(0, 5);
    ticks.push(make("span", {}, label));
    ticks.at(-1).style.left = `${share(time) * 100}%`;
  }
  $("ticks").replaceChildren(...ticks);
}

function drawEnds() {
  for (const side of ["start", "end"]) {
    place(side, moment[side]);
    $(side).firstChild.textContent = $(side).ariaValueText = when(moment.file, moment[side]);
    $(side).classList.toggle("beyond", moment[side] < view.start || moment[side] > view.end + SHORTEST);
    Object.assign($(side), { ariaValueNow: moment[side], ariaValueMin: moment.file.start, ariaValueMax: moment.file.duration });
  }
}

function drawPlayhead() {
  place("now", playhead);
  $("playhead").hidden = Math.abs(share(playhead) - 0.5) > 0.501;
}

on("time", (time) => {
  const isInView = (each) => view.start <= each && each <= view.end;
  const hasLeft = moment && !isDragging && isInView(playhead) && !isInView(time);
  playhead = time;
  if (hasLeft) look(time - width() / 2, width());
  else drawPlayhead();
});

function moveEnd(side, time, how) {
  const [low, high] = side === "start" ? [moment.file.start, moment.end - SHORTEST] : [moment.start + SHORTEST, moment.file.duration];
  moment = { ...moment, [side]: Number(clamp(time, low, high).toFixed(3)) };
  const room = (side === "start" ? 1 : -1) * (moment[side] - view[side]) / width();
  if (!isDragging && isZoomed() && room < 0.02) zoom(true);
  drawEnds();
  handlers.trim(side, moment, how);
}

function timeAt({ clientX }) {
  const box = root.getBoundingClientRect();
  return view.start + ((clientX - box.left) / box.width) * width();
}

/** A drag moves the end that it began on, or the view if it began on the ticks, or else the playhead. */
root.onpointerdown = (down) => {
  if (!moment || down.button || down.target.closest("[data-key]")) return;
  const side = down.target.closest(".handle")?.id, began = timeAt(down), grip = side ? moment[side] - began : 0;
  const canPan = isZoomed() && down.target.closest("#ticks");
  let pans = false;
  const move = (event, dragging) => {
    isDragging = dragging;
    const time = clamp(timeAt(event) + grip, view.start, view.end);
    pans ||= canPan && Math.abs(event.clientX - down.clientX) > STEADY_PIXELS;
    if (pans) look(view.start + began - timeAt(event), width());
    else if (side) moveEnd(side, time, { dragging });
    else if (!canPan || !dragging) handlers.seek(time, dragging);
  };
  let latest = down;
  root.setPointerCapture(down.pointerId);
  root.onpointermove = (event) => move((latest = event), true);
  root.onpointerup = root.onpointercancel = () => {
    root.onpointermove = root.onpointerup = root.onpointercancel = null;
    move(latest, false);
  };
  move(down, true);
};

root.addEventListener("wheel", (event) => {
  const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY) || event.shiftKey;
  if (!moment || (!isSideways && !isZoomed() && event.deltaY > 0)) return;
  event.preventDefault();
  if (isSideways) look(view.start + ((event.deltaX || event.deltaY) / root.clientWidth) * width(), width());
  else zoomBy(2 ** (-event.deltaY / 240), timeAt(event));
}, { passive: false });

for (const side of ["start", "end"]) {
  $(side).onkeydown = (event) => {
    if (!moment || !stride(event) || event.altKey) return;
    event.preventDefault();
    moveEnd(side, moment[side] + stride(event), { run: `${moment.key} ${side}` });
  };
}

new ResizeObserver(draw).observe(root);
