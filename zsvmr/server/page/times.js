// Times as people read them: into a video, or on the wall clock of a recording.

/** m:ss.t, or h:mm:ss.t from an hour on. */
export function clock(seconds, digits = 1) {
  const total = Number(seconds.toFixed(digits));
  const rest = (total % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  const [hours, minutes] = [Math.floor(total / 3600), Math.floor(total / 60) % 60];
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export const length = (seconds) => (seconds < 100 ? `${seconds.toFixed(1)} s` : clock(seconds, 0));

// `file.clocks` pairs times in the footage with what the camera's clock read, as seconds from 1970 in no time zone.
export function wall(file, time) {
  const [from, reading] = file.clocks.findLast(([start]) => start <= time) ?? file.clocks[0];
  return reading + time - from;
}

/** The reverse, for a date and time in ISO 8601. */
export function fromWall(file, text) {
  const reading = Date.parse(`${text}Z`) / 1000;
  const [from, then] = file.clocks.findLast(([, each]) => each <= reading) ?? file.clocks[0];
  return from + reading - then;
}

const DAY = new Intl.DateTimeFormat("en-GB", { weekday: "short", day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
const date = (file, time) => new Date(Math.round(wall(file, time) * 10) * 100);

export const day = (file, time) => (file?.clocks ? DAY.format(date(file, time)) : "");
export const when = (file, time, digits = 1) =>
  file?.clocks ? date(file, time).toISOString().slice(11, digits ? 21 : 19) : clock(time, digits);
export const range = ({ file, start, end }) => [start, end].map((time) => when(file, time, file?.clocks ? 0 : 1)).join(" – ");
