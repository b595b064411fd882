// A moment on the page is never changed in place. Its `key` stays the same when its ends are moved.

import { clamp } from "./dom.js";
import { learn } from "./files.js";

const SAME_END = 0.1;

export const keyed = (moment) => ({ ...moment, key: `${moment.file?.id ?? moment.video}:${moment.start}-${moment.end}` });
export const fromServer = (found) => ({ ...found, file: found.file && learn(found.file) });

/** A moment that no search has found. */
export const own = (file, start, end, key = crypto.randomUUID()) => ({ key, file, query: "", start, end, confidence: null, steps: [] });
export const whole = (file) => own(file, file.start, file.duration, file.id);

export const origin = (moment) => moment.file?.id ?? moment.video;
export const isSame = (one, other) =>
  Math.abs(one.start - other.start) < SAME_END && Math.abs(one.end - other.end) < SAME_END && origin(one) === origin(other);
export const overlap = (one, other) =>
  (Math.min(one.end, other.end) - Math.max(one.start, other.start)) / (Math.max(one.end, other.end) - Math.min(one.start, other.start));

/** The steps, held within the moment's ends. */
export const stepsOf = ({ steps, start, end }) => steps
  .map((step) => ({ ...step, start: clamp(step.start, start, end), end: clamp(step.end, start, end) }))
  .filter((step) => step.start < step.end);

/** The time of the frame that stands for a moment. */
export function shown(moment) {
  const { start, end } = stepsOf(moment)[0] ?? moment;
  return (start + end) / 2;
}

export const toServer = ({ file, changed, ...moment }) =>
  (file ? { video: file.video, ...moment, steps: stepsOf(moment), item: file.id, is_camera: Boolean(file.files) } : moment);
