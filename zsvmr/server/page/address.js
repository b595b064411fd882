// The view: what is asked, and its filters. Filters are in the address's fragment, which is sent to nobody. The
// sentence and examples are in the history's state, so that they stay out of the browser's list of visited pages.

import { parameters } from "./api.js";
import { emit } from "./dom.js";

export const FILTERS = ["folder", "in", "min_length", "max_length", "since", "until"];
const IN_ADDRESS = [...FILTERS, "all", "motion", "region", "video"];

const only = (object, keep) => Object.fromEntries(Object.entries(object).filter(([name, value]) => value?.length && keep(name)));
const inAddress = (name) => IN_ADDRESS.includes(name);

/** Every value is text, but for the lists of examples, `like` and `unlike`. */
export const view = () => ({ ...history.state, ...only(Object.fromEntries(new URLSearchParams(location.hash.slice(1))), inAddress) });
export const filters = () => only(view(), (name) => FILTERS.includes(name));
export const isSearch = ({ q, like, motion } = view()) => Boolean(q || like || motion);
export const examples = ({ like = [], unlike = [] } = view()) => [...like, ...unlike];

/** As the server takes it. An example is sent as VIDEO@TIME. */
export function asked() {
  const { like, unlike, ...rest } = view(), name = ({ file, at }) => `${file.id}@${at.toFixed(3)}`;
  return { ...rest, like: like?.map(name), unlike: unlike?.map(name) };
}

export function go(next) {
  const fragment = String(parameters(only(next, inAddress))), state = only(next, (name) => !inAddress(name));
  if (fragment !== location.hash.slice(1) || JSON.stringify(state) !== JSON.stringify(history.state ?? {})) {
    history.pushState(state, "", fragment ? `/#${fragment}` : "/");
  }
  emit("view");
}

export const change = (some) => go({ ...view(), ...some });

addEventListener("popstate", () => emit("view"));
