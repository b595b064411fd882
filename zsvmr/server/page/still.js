// A single frame in front of the player. One is fetched at a time, and then the latest that was asked for.

import { frames } from "./api.js";
import { $ } from "./dom.js";

const SIZE = 1280;
const canvas = $("still");
let wanted = null, isFetching = false, turn = 0;

export function show(file, time) {
  wanted = frames(file, [time], SIZE);
  canvas.hidden = false;
  if (!isFetching) fetchWanted();
}

/** Keep what `source` shows now. */
export function hold(source) {
  const [width, height] = [source.videoWidth ?? source.naturalWidth, source.videoHeight ?? source.naturalHeight];
  Object.assign(canvas, { width, height, hidden: false }).getContext("2d").drawImage(source, 0, 0, width, height);
}

export function clear() {
  [wanted, turn] = [null, turn + 1];
  Object.assign(canvas, { width: 1, height: 1, hidden: true });
}

async function fetchWanted() {
  isFetching = true;
  while (wanted) {
    const image = Object.assign(new Image(), { src: wanted }), mine = turn;
    wanted = null;
    await image.decode().then(() => mine === turn && hold(image), () => {});
  }
  isFetching = false;
}
