// What is on screen: the library, a message, one video, or the results of a search.

import * as address from "./address.js";
import { get } from "./api.js";
import { videoCard } from "./cards.js";
import { $, emit, on, sync } from "./dom.js";
import * as drafts from "./drafts.js";
import * as exporting from "./export.js";
import * as files from "./files.js";
import * as filters from "./filters.js";
import "./keys.js";
import * as results from "./results.js";
import * as selection from "./selection.js";
import * as stage from "./stage.js";
import { poll, status } from "./status.js";
import * as transcript from "./transcript.js";
import "./tray.js";

const RESULTS_A_PAGE = 8, VIDEOS_A_PAGE = 48, MOST = 1000;

let videos = [];
let revision = null; // Of the library that the screen was made from; null if it could not be made.
let turn = 0; // Rises with each change of screen, so that a late answer is dropped.
let wanted = null; // The moment to open once its video is on screen.

function show(screen) {
  for (const id of ["message", "home", "work"]) $(id).hidden = id !== screen;
  document.body.classList.remove("searching");
  if (screen !== "work") stage.close();
}

/** `remedy` is a button's label and what it does. */
function say(title, text, [label, action] = []) {
  $("message").querySelector("h1").textContent = title;
  $("message").querySelector("p").textContent = text;
  Object.assign($("remedy"), { hidden: !label, textContent: label, onclick: action });
  show("message");
}

function fail(error) {
  if (!error.status) revision = null;
  const again = ["Try again", () => location.reload()];
  if (error.status === 401) say("This page is locked", "Open the link that zsvmr serve printed. It carries the token.");
  else if (error.status === 0) say("The server is not running", "Start zsvmr serve again, and open the link that it prints.", again);
  else say("That did not work", error.message);
  if (error.status === undefined) reportError(error);
}

function sayNothing(title, advice, notices = []) {
  const isFiltered = Object.keys(address.filters()).length > 0;
  const remedy = isFiltered ? ["Clear the filters", filters.unfilter] : address.view().all && !address.view().motion ? ["Show the nearest matches", () => address.change({ all: null })] : [];
  say(title, [isFiltered ? "Nothing passes the filters." : advice, ...notices].join("\n"), remedy);
}

function sayEmpty() {
  if (status.waiting) {
    return say("Indexing your videos", `${address.isSearch() ? "Your search runs" : "You can search"} as soon as the first is ready.`);
  }
  const remedy = status.problem_count ? ["Show the problems", () => $("about").showPopover()] : [];
  say("No videos yet", "Put videos in the served folder, and they appear here.", remedy);
}

async function load(more = false) {
  const mine = ++turn, { video } = address.view();
  revision = status?.revision;
  if (!status) return;
  if (!status.ready) return sayEmpty();
  document.body.classList.toggle("searching", address.isSearch());
  try {
    const [file] = video ? (await get("items", { id: video })).map(files.learn) : [];
    const draw = await (video && !file ? gone : address.isSearch() ? search(more, () => mine === turn) : file ? () => browse(file) : list(more));
    if (mine !== turn) return;
    filters.confine(file);
    draw();
  } catch (error) {
    if (mine === turn) fail(error);
  }
}

const gone = () => say("This video is not in the library", "It may have been deleted, changed or moved.", ["All videos", home]);
const home = () => address.go(address.filters());

function browse(file) {
  show("work");
  results.showVideo(file, wanted);
  wanted = null;
}

/** Like `list`, it fetches, and returns what draws. */
async function search(more, isWanted) {
  const asked = address.asked(), top = Math.min(MOST, more ? 2 * results.size() : RESULTS_A_PAGE);
  const { video: id, folder, since, until } = asked;
  for (let measured = 0; asked.motion && measured < 1;) {
    measured = await get("measure", { id, folder, since, until });
    if (!isWanted()) return null;
    if (measured < 1) say("Finding movement", `${Math.floor(measured * 100)}% of the footage is measured. This is needed only once.`, ["Stop", home]);
    document.body.classList.add("searching");
  }
  const answer = await get("search", { ...asked, size: top });
  return () => {
    revision = answer.revision;
    if (!answer.moments.length) return sayNothing("Nothing found", asked.motion ? "Nothing moves here." : "Try other words, or a shorter sentence.", answer.notices);
    show("work");
    const hasMore = !answer.is_every && answer.moments.length === top && top < MOST;
    results.showFound(answer, { more: hasMore ? () => load(true) : null, keep: more, judge: status.offers.includes("examples") });
  };
}

async function list(more) {
  const { folder, since, until } = address.view(), skip = more ? videos.length : 0;
  const limit = more || $("home").hidden ? VIDEOS_A_PAGE : Math.min(MOST - 1, Math.max(videos.length, VIDEOS_A_PAGE));
  const found = await get("items", { folder, since, until, skip, limit: limit + 1 });
  return () => {
    videos = [...videos.slice(0, skip), ...found.slice(0, limit).map(files.learn)];
    if (!videos.length) return sayNothing("No videos here");
    const open = (file) => () => address.go({ ...address.filters(), video: file.id });
    sync($("videos"), videos.map((file) => ({ key: file.id, file })), ({ file }) => videoCard(file, open(file)));
    $("more-videos").hidden = found.length <= limit;
    show("home");
  };
}

async function settle(now, before) {
  const isNew = now.revision !== before?.revision;
  if (!before) exporting.offer(now.formats);
  if (isNew || String(now.offers) !== String(before.offers)) await filters.offer(now);
  await selection.refresh(isNew);
  if (isNew) await files.refresh([...results.files(), ...drafts.files(), ...address.examples().map(({ file }) => files.recall(file))]);
  if (stage.moment && isNew) transcript.refresh();
  const changed = now.revision > revision && !document.body.classList.contains("searching");
  if (revision == null || !before?.ready || !now.ready || (changed && $("work").hidden)) load();
  else if (changed && address.isSearch()) $("newer").hidden = false;
}

$("ask").onsubmit = (event) => {
  event.preventDefault();
  const q = $("query").value.trim(), { all, motion } = address.view();
  if (q) $("query").blur();
  address.go({ ...address.filters(), q, all: motion ? null : all });
};
$("brand").onclick = home;
$("newer").onclick = () => load();
$("more-videos").onclick = () => load(true);
on("failure", fail);
on("open", (moment) => {
  if (!$("work").hidden) return results.open(moment);
  wanted = moment;
  address.go({ ...address.filters(), video: moment.file.id });
});
on("view", () => {
  $("query").value = address.view().q ?? "";
  load();
});

emit("view");
if (!address.isSearch() && !address.view().video) $("query").focus();
poll(settle);
