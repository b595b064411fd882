// The list beside the player: the user's own marks, then the moments that were found.

import * as address from "./address.js";
import { DOUBTFUL, momentCard } from "./cards.js";
import { $, count, on, remember, remembered, sync, tell } from "./dom.js";
import * as drafts from "./drafts.js";
import { fromServer, shown, whole } from "./moments.js";
import * as plots from "./plots.js";
import * as selection from "./selection.js";
import * as stage from "./stage.js";

const CARDS_A_PAGE = 50;

let found = [], topic = "", drawn = CARDS_A_PAGE, canJudge = false, fetchMore = null, before = null;

const topicOf = ({ q, motion, like, video }) => JSON.stringify(q ?? motion ?? like?.[0].file.id ?? video);
const listed = () => [...drafts.marksIn(topic), ...found];
const isCurrent = (moment) => drafts.latest(moment).key === stage.moment?.key;

export const files = () => [...listed(), stage.moment].filter(Boolean).map(({ file }) => file);
export const size = () => found.length;

/** `more` asks the server for further results, if it may have any. With `keep`, the stage stays as it is. */
export function showFound({ moments, is_every: isEvery, notices }, { more, keep, judge }) {
  const { q, motion } = address.view(), taken = new Set();
  const adopt = (each) => drafts.adopt(fromServer(each), taken);
  [found, canJudge, fetchMore] = [moments.map(adopt), judge && !motion, more];
  const total = isEvery ? `${count(found.length, motion ? "movement" : "occurrence")}, in order of time` : `${count(found.length, "moment")}, best first`;
  $("summary").textContent = q || motion ? total : `Like ${found[0].query}`;
  $("doubt").hidden = !found.every(({ confidence }) => confidence !== null && confidence < DOUBTFUL);
  tell($("notices"), notices.join("\n"));
  if (keep) drawn = Math.max(drawn, found.length + 1);
  begin(keep);
}

export function showVideo(file, moment) {
  [found, canJudge, fetchMore] = [[whole(file)], false, null];
  $("summary").textContent = "Mark moments with I and O";
  $("doubt").hidden = $("notices").hidden = true;
  begin(false, moment);
}

function begin(keep, wanted) {
  [topic, before] = [topicOf(address.view()), null];
  $("newer").hidden = true;
  $("select-all").hidden = !address.isSearch();
  if (keep) return draw();
  drawn = CARDS_A_PAGE;
  $("list").scrollTop = document.querySelector("main").scrollTop = 0;
  const [wasView, wasKey] = remembered("open", []), isBack = wasView === JSON.stringify(address.asked());
  const first = wanted ?? (isBack && listed().find(({ key }) => key === wasKey));
  open(first || found[0], Boolean(wanted), false);
}

export function open(moment, play = true, reveal = true) {
  const hadFocus = $("results").contains(document.activeElement), place = listed().findIndex(({ key }) => key === moment.key);
  drawn = Math.max(drawn, place + 1);
  remember("open", [JSON.stringify(address.asked()), moment.key]);
  stage.open(drafts.latest(moment), play);
  const card = $("results").querySelector("[aria-current=true]"), listScrolls = getComputedStyle($("list")).overflowY === "auto";
  if (hadFocus) card?.querySelector(".open").focus({ preventScroll: true });
  if (listScrolls) card?.scrollIntoView({ block: "nearest" });
  else if (reveal) $("stage").scrollIntoView({ block: "start" });
}

export function neighbour(step) {
  const all = listed(), next = all[all.findIndex(isCurrent) + step];
  if (next) open(next);
}

const holds = (moment) => ({ file, at }) => file.id === moment.file.id && moment.start <= at && at <= moment.end;

function verdictOf(moment) {
  const view = address.view();
  return canJudge ? ["like", "unlike"].find((side) => view[side]?.some(holds(moment))) ?? null : undefined;
}

/** Make a moment an example of what is wanted or not, or take that back, and search again. */
export function judge(side, moment = stage.moment) {
  if (!canJudge) return;
  const view = address.view(), without = (examples = []) => examples.filter((each) => !holds(moment)(each));
  const examples = { like: without(view.like), unlike: without(view.unlike) };
  if (verdictOf(moment) !== side) examples[side].push({ file: moment.file, at: shown(moment) });
  if (view.q || examples.like.length) address.change(examples);
}

export function selectAll() {
  const all = found.map(drafts.latest).filter((moment) => verdictOf(moment) !== "unlike");
  if (!selection.add(all)) selection.remove(all);
}

function card(item) {
  const { moment } = item;
  return momentCard(item, {
    open: ({ detail: clicks }) => (item.current && !clicks ? stage.toggle() : open(moment)),
    toggle: () => drafts.toggle(moment),
    judge: (side) => judge(side, moment),
  });
}

function draw() {
  if (!stage.moment) return;
  const marks = drafts.marksIn(topic), all = [...marks, ...found].map((first, place) => {
    const moment = drafts.latest(first), isMark = place < marks.length;
    return { key: first.key, moment, isMark, current: moment.key === stage.moment.key, selected: Boolean(selection.find(moment)) };
  });
  sync($("results"), all.slice(0, drawn).map((item) => ({ ...item, verdict: verdictOf(item.moment) })), card);
  $("more").hidden = all.length <= drawn && !fetchMore;
  const isDone = ({ moment, selected }) => selected || verdictOf(moment) === "unlike";
  $("select-all").textContent = all.slice(marks.length).every(isDone) ? "Select none" : "Select all";
  const others = new Map([...selection.moments.map((moment) => ({ moment, selected: true })), ...all].map((each) => [each.moment.key, each]));
  plots.set({ others: [...others.values()].filter(({ moment }) => moment.file === stage.moment.file && moment.end - moment.start < moment.file.duration - moment.file.start) });
  // A mark that is undone gives the stage back to the moment before it.
  if (before?.mark === stage.moment.key && !marks.some(({ key }) => key === before.mark)) {
    const { moment } = before;
    before = null;
    queueMicrotask(() => open(moment, false, false));
  }
}

$("more").onclick = () => (listed().length > drawn ? ((drawn += CARDS_A_PAGE), draw()) : fetchMore());
$("select-all").onclick = selectAll;
on("work", draw);
on("mark", ({ moment, previous }) => {
  before = { mark: moment.key, moment: previous };
  remember("open", [JSON.stringify(address.asked()), moment.key]);
  drafts.mark(moment, topic);
});
