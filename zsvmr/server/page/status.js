// Asks the server how it is, once a second, and shows that in the header.

import { get } from "./api.js";
import { $, count, emit, make } from "./dom.js";
import { clock } from "./times.js";

const POLL_MS = 1000;
const PATIENCE = 3; // Requests in a row that may be lost before anything is said.

/** The latest answer, or null before the first. */
export let status = null;
let failures = 0;

function draw() {
  const { ready, waiting, unheard, problem_count: troubles, progress, problems } = status;
  const state = waiting ? `Indexing ${Math.floor(progress * 100)}% · ${ready} ready`
    : unheard ? `Listening to ${count(unheard, "video")}` : count(ready, "video");
  $("status").lastChild.textContent = troubles ? `${state} · ${count(troubles, "problem")}` : state;
  $("status").className = waiting || unheard ? "indexing" : troubles ? "troubled" : "ready";
  Object.assign($("progress"), { hidden: !waiting, ariaValueNow: Math.floor(progress * 100) });
  $("progress").style.setProperty("--full", progress);
  $("setup").textContent = `${count(ready, "video")} ready (${clock(status.seconds, 0)}), ${waiting} waiting. `
    + `Model ${status.model}, method ${status.method}.`;
  if ($("problems").textContent !== problems.join("")) $("problems").replaceChildren(...problems.map((each) => make("li", {}, each)));
  $("offline").hidden = true;
}

function drawLost(error) {
  Object.assign($("status"), { className: "" }).lastChild.textContent = "Not connected";
  $("progress").hidden = true;
  if (!status) return emit("failure", error);
  $("offline").hidden = false;
  $("offline").firstElementChild.textContent = error.status === 401
    ? "The server has been started again. Open the link that it printed."
    : "The server is not running. Start zsvmr serve again, and open the link that it prints.";
}

/** `settle` is given each answer, and the last one that it took in without failing. */
export async function poll(settle, settled = null) {
  try {
    status = await get("status");
    draw();
    await settle(status, settled);
    [settled, failures] = [status, 0];
  } catch (error) {
    if (error.status === undefined) reportError(error);
    else if (++failures >= PATIENCE || !status || error.status === 401) drawLost(error);
    if (error.status === 401) return;
  }
  setTimeout(poll, POLL_MS, settle, settled);
}

$("reconnect").onclick = () => location.reload();
