// Exporting the selection, with its progress. Leaving the request ends the server's work.

import { request } from "./api.js";
import { $, count, emit, make } from "./dom.js";
import * as selection from "./selection.js";

const NAMES = {
  clips: "Clips", reel: "One reel", otio: "OpenTimelineIO", xml: "Premiere XML", edl: "EDL", fcpxml: "Final Cut XML",
  html: "Report (HTML)", vtt: "Cues (WebVTT)", csv: "Table (CSV)",
};

/** Why a moment was left out of the last export, by key. */
export let failures = new Map();
let running = null;

export function remark(text) {
  $("remark").hidden = !text;
  $("remark").firstElementChild.textContent = text;
}

export const offer = (formats) => $("format").replaceChildren(...formats.map((value) => make("option", { value }, NAMES[value] ?? value)));

function showProgress(share) {
  $("exporting").hidden = share === null;
  $("export-progress").value = share ?? 0;
  $("save").ariaDisabled = share !== null;
}

/** The last line of the server's report. */
async function follow(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ;) {
    const { done, value } = await reader.read();
    if (done) throw new Error("The server broke off.");
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines.map((each) => JSON.parse(each))) {
      if (line.failed) return line;
      showProgress(line.progress);
    }
  }
}

async function run(signal) {
  await selection.save();
  if (!selection.isSaved()) throw new Error("The selection is not saved yet.");
  const body = JSON.stringify({ name: selection.name, to: $("format").value, pad: Number($("pad").value) });
  const { address, notices, failed } = await follow(await request("selection/export", {}, { method: "POST", body, signal }));
  failures = new Map(Object.entries(failed));
  emit("work");
  if (address) make("a", { href: address, download: "" }).click();
  const outcome = !address ? "Nothing was exported" : failures.size && `Exported without ${count(failures.size, "marked moment")}`;
  return [outcome, ...notices].filter(Boolean).join(". ");
}

export async function start() {
  if (running || !selection.moments.length || !$("export").reportValidity()) return;
  running = new AbortController();
  remark("");
  showProgress(0);
  const why = (error) => (error.name === "AbortError" ? "The export was cancelled." : `Nothing was exported. ${error.message}`);
  remark(await run(running.signal).catch(why));
  running = null;
  if (document.activeElement === $("cancel")) $("save").focus();
  showProgress(null);
}

$("export").onsubmit = (event) => (event.preventDefault(), start());
$("save").addEventListener("click", (event) => event.detail > 1 && event.preventDefault()); // A short export ends between two clicks.
$("remark").lastElementChild.onclick = () => remark("");
$("cancel").onclick = () => running?.abort();
addEventListener("beforeunload", (event) => running && event.preventDefault());
