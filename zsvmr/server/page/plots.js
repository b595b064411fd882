// What the timeline draws over its frames: a curve for each event, activity, gaps, steps, and the other moments.

import { EVENT_COLOURS } from "./cards.js";
import { $, emit, make, shape } from "./dom.js";

const WIDTH = 1000, HEIGHT = 100, MARGIN = 6;
const QUIET = 0.2; // Activity fills the height only if it reaches this.
const SOURCES = { speech: "said", motion: "movement" };

let view = { start: 0, end: 1 }, scale = {};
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
  if ("curves" in some || "activity" in some) {
    const scores = drawn.curves.map((curve) => curve.scores), busiest = extreme(Math.max, [[QUIET], drawn.activity?.scores ?? []]);
    scale = { low: extreme(Math.min, scores), high: extreme(Math.max, scores), busiest };
    drawCurves();
  }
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

/** The points in view and the one beyond each side. Of those that share a column, the highest stands for all. */
function visible({ times, scores }) {
  const first = Math.max(0, times.findLastIndex((time) => time < view.start)), kept = [];
  for (let at = first; at < times.length && !(times[at - 1] > view.end); at++) {
    const point = [x(times[at]), scores[at]], last = kept.at(-1);
    if (!last || Math.floor(last[0]) !== Math.floor(point[0])) kept.push(point);
    else last[1] = Math.max(last[1], point[1]);
  }
  return kept;
}

const extreme = (pick, lists) => lists.flat().reduce((one, other) => pick(one, other), lists[0]?.[0]);

/** Level at each point, so that the line never overshoots a score. */
function trace(curve, low, high) {
  const y = (score) => HEIGHT - MARGIN - ((HEIGHT - 2 * MARGIN) * (score - low)) / (high - low || 1);
  const points = visible(curve).map(([left, score]) => [left, y(score)]);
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
  const { curves, activity } = drawn;
  const paths = curves.flatMap((curve) => Object.entries(trace(curve, scale.low, scale.high))
    .map(([part, d]) => shape("path", { d, class: `${part} ${colourOf(curve.text)} from-${curve.source}` })));
  if (activity) paths.unshift(shape("path", { d: trace(activity, 0, scale.busiest).area, class: "activity" }));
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
