// Requests to the server. The token leaves the address at once, and stays with this tab alone.

function takeToken() {
  const fragment = new URLSearchParams(location.hash.slice(1)), given = fragment.get("token");
  if (!given) return false;
  sessionStorage.setItem("token", given);
  fragment.delete("token");
  history.replaceState(history.state, "", fragment.size ? `/#${fragment}` : "/");
  return true;
}

takeToken();
addEventListener("popstate", (event) => takeToken() && (event.stopImmediatePropagation(), location.reload()));

/** `status` is 0 if the server did not answer. */
export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// After a silence, something else may hold the port. It gets the token only if it signs a secret as the server did.
const challenge = crypto.randomUUID();
let signature = null, trusted = false;

async function greet() {
  const answer = await (await send(`/api/hello?challenge=${challenge}`)).text();
  if (answer !== (signature ??= answer)) throw new Failure(401, "The server has been started again.");
  trusted = true;
}

const send = (address, options) => fetch(address, options).catch((error) => {
  if (error.name === "AbortError") throw error;
  trusted = false;
  throw new Failure(0, "The server does not answer.");
});

/** A list gives its name once for each value. */
export const parameters = (asked) =>
  new URLSearchParams(Object.entries(asked).flatMap(([name, values]) => [values ?? []].flat().map((each) => [name, each])));

export async function request(route, asked = {}, options = {}) {
  const token = sessionStorage.getItem("token");
  if (!token) throw new Failure(401, "The token is missing.");
  if (!trusted) await greet();
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await send(`/api/${route}?${parameters(asked)}`, { ...options, headers });
  if (response.ok) return response;
  const { detail = response.statusText } = await response.json().catch(() => ({}));
  throw new Failure(response.status, detail);
}

export const get = async (...what) => (await request(...what)).json();

/** An address for <img> or <video>. The key in it opens this one video. */
export const media = (route, file, asked = {}) => `/api/${route}?${parameters({ video: file.id, key: file.key, ...asked })}`;

export const frames = (file, times, size = 320) => media("frame", file, { at: times.map((time) => time.toFixed(3)), size });
