// The selection on screen: its moments in order, and what can be done with it as a whole.

import { get } from "./api.js";
import { nameOf, picture } from "./cards.js";
import { $, count, emit, iconButton, make, on, sync, tell } from "./dom.js";
import { failures, remark } from "./export.js";
import { fromServer, keyed, shown } from "./moments.js";
import * as selection from "./selection.js";
import { day, length, range } from "./times.js";

const LARGEST_FILE = 2 * 1024 * 1024;
let dragged = null;

const placeOf = (key) => selection.moments.findIndex((each) => each.key === key);

function faultOf({ key, file, changed }) {
  if (!file || file.missing) return "The file is missing";
  return failures.get(key) ?? (changed ? "The file has changed since" : "");
}

function chip({ key, moment, fault }) {
  const title = range(moment), about = [nameOf(moment), day(moment.file, moment.start)].filter(Boolean).join(" · ");
  const words = make(
    "span",
    { className: "words" },
    make("b", {}, title),
    make("span", { className: "name" }, about),
    make("span", { className: fault ? "fault" : "name", title: fault }, fault || moment.query || moment.said),
  );
  const step = (by) => {
    selection.move(key, placeOf(key) + by);
    document.activeElement.scrollIntoView({ block: "nearest" });
  };
  const open = { className: "show", title: moment.file?.video ?? moment.video, onclick: () => moment.file && emit("open", moment) };
  const element = make(
    "li",
    { className: fault ? "faulty" : "" },
    make("button", open, picture(moment.file, shown(moment)), words),
    iconButton("earlier", `Move ${title} earlier`, { className: "small earlier", onclick: () => step(-1) }),
    iconButton("later", `Move ${title} later`, { className: "small later", onclick: () => step(1) }),
    iconButton("close", `Remove ${title}`, { className: "small remove", onclick: () => selection.remove([moment]) }),
  );
  element.dataset.key = key;
  return element;
}

function draw() {
  const { moments, names, name, trouble } = selection, seconds = moments.reduce((sum, { start, end }) => sum + end - start, 0);
  $("tray").hidden = !name;
  $("tray").classList.toggle("empty", !moments.length);
  $("tray").dataset.saved = selection.isSaved();
  if (JSON.stringify([...$("selections").options].map(({ value }) => value)) !== JSON.stringify(names)) {
    $("selections").replaceChildren(...names.map((value) => make("option", { value }, value)));
  }
  if ($("selections").value !== name) $("selections").value = name;
  $("total").textContent = moments.length ? count(moments.length, "moment") : "Nothing selected";
  $("total-length").textContent = moments.length ? `· ${length(seconds)}` : "";
  $("kept-at").textContent = selection.path;
  tell($("unsaved"), trouble);
  sync($("chosen"), moments.map((moment) => ({ key: moment.key, moment, fault: faultOf(moment) })), chip);
}

// Reordering with the mouse. On a touch screen a drag scrolls, and the buttons do this.
const chipAt = ({ clientX, clientY }) => document.elementFromPoint(clientX, clientY)?.closest("#chosen li");

$("chosen").onpointerdown = (event) => (dragged = !event.button && event.pointerType === "mouse" ? chipAt(event) : null);
addEventListener("pointermove", (event) => {
  if (!dragged) return;
  const over = chipAt(event);
  $("chosen").querySelector(".drop")?.classList.remove("drop");
  if (over !== dragged) over?.classList.add("drop");
  dragged.classList.toggle("dragged", over !== dragged);
});
addEventListener("pointerup", (event) => {
  const over = dragged && chipAt(event);
  over?.classList.remove("drop");
  dragged?.classList.remove("dragged");
  if (over && over !== dragged) selection.move(dragged.dataset.key, placeOf(over.dataset.key));
  dragged = null;
});

async function load(file) {
  try {
    if (file.size > LARGEST_FILE) throw new Error(`${file.name}: over the limit of 2 MiB`);
    const found = (await get("moments", { name: file.name }, { method: "POST", body: file })).map(fromServer).map(keyed);
    const added = selection.add(found), missing = found.filter((each) => !each.file).length;
    const more = [added < found.length && `${found.length - added} selected already`, missing && `${missing} not in this library`];
    remark([`${file.name}: added ${count(added, "moment")}`, ...more.filter(Boolean)].join("; "));
  } catch (error) {
    remark(error.message);
  }
}

function askName(title, value, action) {
  const dialog = $("naming"), input = $("new-name");
  dialog.querySelector("h2").textContent = title;
  tell($("name-fault"), "");
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    action(input.value.trim()).then(() => dialog.close(), (error) => tell($("name-fault"), error.message));
  };
  input.value = value;
  dialog.showModal();
  input.select();
}

const commands = {
  create: () => askName("New selection", "", selection.create),
  rename: () => askName("Rename the selection", selection.name, selection.rename),
  load: () => $("moments-file").click(),
  clear: () => selection.remove(selection.moments),
  delete: selection.discard,
};
for (const [id, command] of Object.entries(commands)) $(id).onclick = () => ($("manage").hidePopover(), command());

$("moments-file").onchange = async ({ target }) => {
  for (const file of [...target.files]) await load(file);
  target.value = "";
};
$("keep-name").onclick = () => $("naming").close();
$("selections").onchange = () => (remark(""), selection.open($("selections").value));
$("expand").onclick = () => ($("expand").ariaExpanded = $("tray").classList.toggle("expanded"));
on("work", draw);
