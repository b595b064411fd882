// What the timeline draws over its frames: a curve for each event, activity, gaps, steps, and the other moments.

import { EVENT_COLOURS } from "./cards.js";
import { $, emit, make, shape } from "./dom.js";

const WIDTH = 1000, HEIGHT = 100, MARGIN = 6;
const QUIET = 0.2; // Activity fills the height only if it reaches this.
const SOURCES = { speech: "said", motion: "movement" };

let view = { start: 0, end: 1 };
const drawn = { curves: [], activity: null, gaps: [], steps: [], others: [] };

const x = (time) => ((time - view.start) / (view.end - view.start)) * WIDTH;
const inView = ({ start, end }) => end > view.start && start < view.end;

export function look(next) {
  view = next;
  drawCurves();
  drawBands();
}

/** Replace some of what is drawn. */
export function set(some) {
  Object.assign(drawn, some);
  if ("curves" in some || "activity" in some) drawCurves();
  drawBands();
  drawLegend();
}

/** Curves of one event share a colour, whatever their source. */
const colourOf = (text) => `event-${[...new Set(drawn.curves.map((curve) => curve.text))].indexOf(text) % EVENT_COLOURS}`;

function drawLegend() {
  const { curves, activity, gaps } = drawn;
  const label = ({ text, source, states }) =>
    `${text}${SOURCES[source] && text !== SOURCES[source] ? ` (${SOURCES[source]})` : ""}${states ? `: ${states.join(" → ")}` : ""}`;
  const isPlain = curves.length === 1 && label(curves[0]) === curves[0].text && !activity;
  $("legend").replaceChildren(
    ...(isPlain ? [] : curves).map((curve) => make("li", { className: `${colourOf(curve.text)} from-${curve.source}` }, label(curve))),
    ...(activity ? [make("li", { className: "activity" }, `activity${activity.measured < 1 ? ` (${Math.floor(activity.measured * 100)}% measured)` : ""}`)] : []),
    ...(gaps.length ? [make("li", { className: "gap" }, "no footage")] : []),
  );
}

/** Level at each point, so that the line never overshoots a score. */
function trace({ times, scores }, low, high) {
  const first = Math.max(0, times.findLastIndex((time) => time < view.start)), last = times.findIndex((time) => time > view.end);
  const y = (score) => HEIGHT - MARGIN - ((HEIGHT - 2 * MARGIN) * (score - low)) / (high - low || 1);
  const points = times.slice(first, last + 1 || undefined).map((time, at) => [x(time), y(scores[first + at])]);
  let line = `M${Math.min(0, points[0][0])},${points[0][1]}L${points[0]}`;
  points.slice(1).forEach(([right, level], at) => {
    const middle = (points[at][0] + right) / 2;
    line += `C${middle},${points[at][1]} ${middle},${level} ${right},${level}`;
  });
  line += `H${Math.max(WIDTH, points.at(-1)[0])}`;
  return { area: `${line}V${HEIGHT}H${Math.min(0, points[0][0])}Z`, line };
}

/** Evidence from every source is on one scale, so that a flat curve looks flat beside a peak. */
function drawCurves() {
  const { curves, activity } = drawn, all = curves.map(({ scores }) => scores);
  const [low, high] = [Math.min, Math.max].map((pick) => pick(...all.map((scores) => pick(...scores))));
  const paths = curves.flatMap((curve) => Object.entries(trace(curve, low, high))
    .map(([part, d]) => shape("path", { d, class: `${part} ${colourOf(curve.text)} from-${curve.source}` })));
  if (activity) paths.unshift(shape("path", { d: trace(activity, 0, Math.max(QUIET, ...activity.scores)).area, class: "activity" }));
  $("curves").replaceChildren(...paths);
}

function band(span, properties, text) {
  const element = make("span", properties, text), [left, right] = [Math.max(0, x(span.start)), Math.min(WIDTH, x(span.end))];
  Object.assign(element.style, { left: `${(100 * left) / WIDTH}%`, width: `${(100 * (right - left)) / WIDTH}%` });
  return element;
}

function drawBands() {
  const { gaps, steps, others } = drawn;
  $("gaps").replaceChildren(...gaps.filter(inView).map((gap) => band(gap, {})));
  $("steps").hidden = !steps.length;
  $("steps").replaceChildren(...steps.flatMap((step, index) =>
    (inView(step) ? band(step, { className: `event-${index % EVENT_COLOURS}`, title: step.text }, step.text) : [])));
  $("others").replaceChildren(...others.filter(({ moment }) => inView(moment)).map(({ moment, selected }) => {
    const element = band(moment, { className: selected ? "selected" : "", onclick: () => emit("open", moment) });
    element.dataset.key = moment.key;
    return element;
  }));
}
