// Work on moments that need not be selected: ends that were moved, and moments marked by hand. The tab keeps it.

import { emit, remember, remembered } from "./dom.js";
import { recall } from "./files.js";
import { keyed, overlap } from "./moments.js";
import * as selection from "./selection.js";
import { perform } from "./undo.js";

const SAME_RESULT = 0.7; // A search that is run again may move a result's ends a little.

const trims = new Map(remembered("trims", [])); // By key: the ends, and the `first` form of the moment.
let marks = remembered("marks", []).map((mark) => ({ ...mark, file: recall(mark.file) }));

/** Give a result the key under which it was trimmed before, or else one of its own. `taken` holds the keys given so far. */
export function adopt(found, taken) {
  const moment = keyed(found);
  const isIt = ({ first }) => first.id === found.file.id && first.query === found.query && overlap(first, found) > SAME_RESULT;
  let [key = moment.key] = trims.has(moment.key) ? [] : [...trims].find(([key, trim]) => !taken.has(key) && isIt(trim)) ?? [];
  while (taken.has(key)) key += "+";
  taken.add(key);
  return { ...moment, key };
}

/** The moment with its ends as they were left. */
export function latest(moment) {
  const trim = trims.get(moment.key), trimmed = trim ? { ...moment, start: trim.start, end: trim.end } : moment;
  const chosen = selection.find(trimmed);
  return chosen ? { ...moment, key: chosen.key, start: chosen.start, end: chosen.end } : trimmed;
}

function keep(moment, { start, end }) {
  const first = trims.get(moment.key)?.first ?? { id: moment.file.id, query: moment.query, start: moment.start, end: moment.end };
  remember("trims", [...trims.set(moment.key, { start, end, first })]);
}

export function trim(moment, ends, run) {
  const moveTo = ({ start, end }) => () => {
    keep(moment, { start, end });
    const chosen = selection.moments.find(({ key }) => key === moment.key);
    if (chosen) selection.update({ ...chosen, start, end });
    else emit("work");
  };
  if (ends.start !== moment.start || ends.end !== moment.end) perform("the trim", moveTo(ends), moveTo(moment), run);
}

export function toggle(moment) {
  if (!selection.find(moment)) return selection.add([moment]);
  keep(moment, moment);
  selection.remove([moment]);
}

export const files = () => marks.map(({ file }) => file);
export const marksIn = (topic) => marks.filter((mark) => mark.topic === topic).map(({ topic, ...moment }) => moment);

/** `topic` names the list of results that the new moment joins. */
export function mark(moment, topic) {
  const set = (next) => (remember("marks", (marks = next)), emit("work"));
  perform("the new moment", () => set([...marks, { ...moment, topic }]), () => set(marks.filter(({ key }) => key !== moment.key)));
}
