// Names and numbers as people read them. NaN is a figure that is not known.

/**
 * Spells out whatever is invisible or would reorder the text around it, as the command line does.
 * @type {(text: string) => string}
 */
const printable = (text) =>
  text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, (c) => "\\u" + c.codePointAt(0)?.toString(16).padStart(4, "0"));

/** @type {(value: number, step: number, units: string[]) => string} */
function scaled(value, step, units) {
  if (!(value >= 0)) return "–";
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= step;
  return Number(value.toFixed(value >= 99.95 ? 0 : 1)) + (units[unit] ?? "");
}

/** @type {(value: number) => string} */
const count = (value) => scaled(value, 1000, ["", "k", "M", "G", "T"]);

/** @type {(value: number) => string} */
const bytes = (value) => scaled(value, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);

/** @type {(ns: number) => string} */
const time = (ns) => scaled(ns || NaN, 1000, [" ns", " µs", " ms", " s"]);

/** @type {(ms: number) => string} */
function age(ms) {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return seconds === 0 ? `${Math.round(ms)} ms` : `${seconds} s`;
  if (hours === 0) return `${minutes} min ${seconds % 60} s`;
  return hours < 24 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

/** @type {(number: number, thing: string) => string} */
const several = (number, thing) => `${count(number)} ${thing}${number === 1 ? "" : "s"}`;
