// One object for each video on the page, so that a new name or key reaches every moment of it.

import { get } from "./api.js";
import { emit } from "./dom.js";

const IDS_A_REQUEST = 300;
const known = new Map();

/** For what the server has just said. */
export const learn = (file) => Object.assign(recall(file), file, { missing: false });

/** For what this tab has kept, which may be out of date. */
export function recall(file) {
  if (!known.has(file.id)) known.set(file.id, file);
  return known.get(file.id);
}

export async function refresh(files) {
  const ids = [...new Set(files.map((file) => file.id))];
  while (ids.length) {
    const id = ids.splice(0, IDS_A_REQUEST), found = await get("items", { id, limit: IDS_A_REQUEST });
    for (const each of id) known.get(each).missing = true;
    found.forEach(learn);
  }
  emit("work");
}
