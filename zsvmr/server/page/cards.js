// How a video and a moment look in a list.

import { frames } from "./api.js";
import { count, icon, iconButton, make } from "./dom.js";
import { shown } from "./moments.js";
import { clock, day, length, range } from "./times.js";

export const DOUBTFUL = 0.5, EVENT_COLOURS = 4;

export function picture(file, time, badge) {
  const image = file && !file.missing ? make("img", { loading: "lazy", src: frames(file, [time]), alt: "", draggable: false }) : icon("missing");
  return make("span", { className: "picture" }, image, badge && make("i", {}, badge));
}

export const nameOf = ({ file, video }) => file?.name ?? video.split(/[\\/]/).at(-1);

export function videoCard(file, open) {
  const about = [day(file, file.start), file.files > 1 && count(file.files, "file")].filter(Boolean).join(" · ");
  const words = [make("b", {}, file.name), about && make("span", { className: "name" }, about)];
  return make("li", {}, make("button", { title: file.video, onclick: open }, picture(file, (file.start + file.duration) / 2, clock(file.duration - file.start, 0)), ...words));
}

/** `verdict` is "like", "unlike" or null, and undefined where a result cannot be judged. */
export function momentCard({ moment, current, selected, verdict, isMark }, { open, toggle, judge }) {
  const { file, steps, said } = moment, title = range(moment);
  const words = make(
    "span",
    { className: "words" },
    make("b", {}, title),
    file.clocks && make("span", { className: "name" }, day(file, moment.start)),
    make("span", { className: "name", title: file.video }, file.name),
    file.missing ? make("span", { className: "fault" }, "The file is missing") : isMark ? make("span", { className: "name" }, "Marked by you") : certainty(moment),
    said && make("q", { className: "said", dir: "auto" }, ...stressed(said, moment.query)),
    ...(steps.length > 1 ? steps : []).map((step, index) => make(
      "span", { className: `step event-${index % EVENT_COLOURS}` }, make("time", {}, range({ ...step, file })), make("span", {}, step.text),
    )),
  );
  const judging = (side, label) =>
    iconButton(side, `${label}: ${title}`, { className: `small ${side}`, ariaPressed: verdict === side, onclick: () => judge(side) });
  return make(
    "li",
    { ariaCurrent: current },
    make("button", { className: "open", onclick: open }, picture(file, shown(moment), length(moment.end - moment.start)), words),
    iconButton(selected ? "done" : "add", `Select ${title}`, { className: "round pick", ariaPressed: selected, onclick: toggle }),
    verdict !== undefined && make("span", { className: "verdict" }, judging("like", "Right"), judging("unlike", "Wrong")),
  );
}

function certainty({ confidence }) {
  if (confidence === null) return null;
  const bar = make("i");
  bar.style.setProperty("--full", confidence);
  const className = `certainty ${confidence < DOUBTFUL ? "doubtful" : "likely"}`;
  return make("span", { className, title: "The chance that it is really there" }, bar, `${Math.round(confidence * 100)}%`);
}

const SHORTEST_STRESSED = 4, WORDS_OF_LEAD = 12;
const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });

/** The words that the sentence shares are marked, and a long passage begins shortly before the first of them. */
function stressed(said, query) {
  const split = (text) => [...WORDS.segment(text)].map(({ segment }) => segment);
  const wanted = new Set(split(query.toLowerCase()).filter((word) => word.length >= SHORTEST_STRESSED));
  const pieces = split(said).map((word) => (wanted.has(word.toLowerCase()) ? make("mark", {}, word) : word));
  const skipped = pieces.findIndex((piece) => piece instanceof Element) - WORDS_OF_LEAD;
  return skipped > WORDS_OF_LEAD ? ["… ", ...pieces.slice(skipped)] : pieces;
}
