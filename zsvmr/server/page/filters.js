// The bar under the sentence: filters, switches, and chips for whatever else steers the search.

import * as address from "./address.js";
import { get } from "./api.js";
import { picture } from "./cards.js";
import { $, icon, make, on, sync } from "./dom.js";
import { recall } from "./files.js";
import { when } from "./times.js";

const form = $("filters"), fields = form.elements;
let folders = [], scope = null;

/** Offer only what this library and model can answer. */
export async function offer({ offers }) {
  for (const element of document.querySelectorAll("[data-needs]")) element.hidden = !offers.includes(element.dataset.needs);
  folders = await get("folders");
  drawFolders();
}

/** The one video or recording to which the view is confined. */
export function confine(file) {
  scope = file;
  drawChips();
}

function drawFolders() {
  const { folder = "" } = address.view(), gone = folder && !folders.some(({ path }) => path === folder) ? [{ path: folder, name: folder }] : [];
  const all = [{ path: "", name: "All folders" }, ...folders, ...gone];
  sync(fields.folder, all.map((each) => ({ ...each, key: each.path })), ({ path, name }) => make("option", { value: path }, name));
  fields.folder.value = folder;
  fields.folder.hidden = all.length === 1;
}

function drawChips() {
  const view = address.view(), chips = [];
  if (view.video && address.isSearch()) chips.push({ key: "video", text: `In ${scope?.name ?? "one video"}`, without: { video: null, region: null } });
  if (view.region) chips.push({ key: "region", text: "In the region", without: { region: null } });
  for (const [side, word] of [["like", "Like"], ["unlike", "Not like"]]) {
    for (const example of view[side] ?? []) {
      const file = recall(example.file), { at } = example, without = { [side]: view[side].filter((each) => each !== example) };
      chips.push({ key: `${side} ${file.id} ${at}`, text: `${word} ${when(file, at)}`, file, at, without });
    }
  }
  sync($("chips"), chips, ({ text, file, at, without }) => make("li", {}, make(
    "button", { type: "button", title: file?.name ?? "", ariaLabel: `Remove: ${text}`, onclick: () => address.change(without) },
    file && picture(file, at), text, icon("close"),
  )));
}

function draw() {
  const view = address.view(), used = Object.keys(address.filters()).length;
  for (const name of address.FILTERS) if (fields[name].value !== (view[name] ?? "")) fields[name].value = view[name] ?? "";
  $("every").ariaPressed = Boolean(view.all);
  $("motion").ariaPressed = Boolean(view.motion);
  $("unfilter").hidden = !used;
  if (view.since || view.until) showDates(true);
  $("show-filters").lastChild.textContent = used ? `Filters (${used})` : "Filters";
  drawFolders();
  drawChips();
}

const showDates = (isShown) => void ($("dates").ariaExpanded = form.classList.toggle("dated", isShown));

export const unfilter = () => address.change(Object.fromEntries(address.FILTERS.map((name) => [name, null])));

form.onsubmit = (event) => event.preventDefault();
form.onchange = ({ target }) => (target.type === "number" ? target.reportValidity() : target.checkValidity()) && address.change({ [target.name]: target.value });
$("every").onclick = () => address.change({ all: address.view().all ? null : "true" });
$("motion").onclick = () => {
  const { motion, video } = address.view();
  address.go({ ...address.filters(), video, ...(!motion && { in: null, motion: "true", all: "true" }) });
};
$("dates").onclick = () => {
  const { since, until } = address.view();
  showDates();
  if (since || until) address.change({ since: null, until: null });
};
$("unfilter").onclick = () => ($("every").focus(), unfilter());
$("show-filters").onclick = () => ($("show-filters").ariaExpanded = form.classList.toggle("unfolded"));
on("view", draw);
on("work", drawChips);
