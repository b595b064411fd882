// The selection, which outlasts searches and reloads, and its export.

import { get, request } from "./api.js";
import { thumbnail } from "./cards.js";
import { $, clamp, count, icon, make, range } from "./dom.js";

const NAMES = {
  clips: "Clips", reel: "One reel", otio: "OpenTimelineIO", xml: "Premiere XML", edl: "EDL", fcpxml: "Final Cut XML",
  html: "Report (HTML)", vtt: "Cues (WebVTT)", csv: "Table (CSV)",
};

const chosen = new Map(JSON.parse(sessionStorage.getItem("selection")) ?? []);
let handlers = { open() {}, changed() {} };

export const listen = (given) => (handlers = given);
export const has = (moment) => chosen.has(moment.label);
/** A moment that was selected before comes back with its ends as they were left. */
export const recall = (moment) => chosen.get(moment.label) ?? moment;

export function toggle(moment) {
  if (!chosen.delete(moment.label)) chosen.set(moment.label, moment);
  draw();
  handlers.changed();
}

/** The server may have been restarted since the selection was made, and its keys with it. */
export async function restore(formats) {
  $("format").replaceChildren(...formats.map((value) => make("option", { value }, NAMES[value] ?? value)));
  const renew = ({ file }) => get("info", { video: file.id }).then(({ key }) => (file.key = key));
  await Promise.allSettled([...chosen.values()].map(renew));
  draw();
}

export function draw() {
  sessionStorage.setItem("selection", JSON.stringify([...chosen]));
  $("tray").hidden = !chosen.size;
  $("export-remark").hidden = true;
  $("save").lastChild.textContent = $("save").disabled ? "Exporting" : `Export ${count(chosen.size, "moment")}`;
  const chip = (moment) => make(
    "li",
    {},
    make("button", { title: moment.video, onclick: () => handlers.open(moment) }, thumbnail(moment), range(moment)),
    make("button", { ariaLabel: `Remove ${range(moment)}`, onclick: () => toggle(moment) }, icon("close")),
  );
  $("chosen").replaceChildren(...[...chosen.values()].map(chip));
}

function asSent({ file, query, rank, start, end, score, confidence, steps }) {
  const held = steps.map((step) => ({ ...step, start: clamp(step.start, start, end), end: clamp(step.end, start, end) }));
  return { video: file.id, query, rank, start, end, score, confidence, steps: held.filter((step) => step.start < step.end) };
}

async function save() {
  const body = JSON.stringify({ moments: [...chosen.values()].map(asSent), to: $("format").value, pad: Number($("pad").value) });
  const response = await request("/api/export", { method: "POST", body });
  const [, plain, escaped] = response.headers.get("Content-Disposition").match(/filename="(.*)"|filename\*=utf-8''(.*)/);
  const link = make("a", { href: URL.createObjectURL(await response.blob()), download: plain ?? decodeURIComponent(escaped) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return JSON.parse(response.headers.get("Zsvmr-Notices")).join(". ");
}

$("export").onsubmit = async (event) => {
  event.preventDefault();
  if (!chosen.size || $("save").disabled) return;
  $("save").disabled = true;
  draw();
  const remark = await save().catch((error) => `Nothing was exported. ${error.message}`);
  $("save").disabled = false;
  draw();
  Object.assign($("export-remark"), { hidden: !remark, textContent: remark });
};
