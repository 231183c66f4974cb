// Formats numbers and times for display.

/** A history without times has its rows a second apart, from 1970 on. A report shows UTC, as its history was read. */
const clock = { timed: true, utc: false };

/** @param {string | number} time as RFC 3339, or in milliseconds */
function formatTime(time) {
  const date = new Date(time);
  if (!clock.timed) return `row ${formatCount(Math.floor(date.getTime() / 1000) + 1)}`;
  const shifted = new Date(date.getTime() - (clock.utc ? 0 : date.getTimezoneOffset() * 60000));
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

/** @param {number} seconds */
function formatDuration(seconds) {
  if (!clock.timed) return countOf(Math.round(seconds), 'row');
  /** @type {[number, string][]} */
  const units = [[86400, 'd'], [3600, 'h'], [60, 'min']];
  const [size, name] = units.find(([length]) => seconds >= 1.5 * length) ?? [1, 's'];
  return `${Number((seconds / size).toPrecision(seconds / size < 100 ? 2 : 3))} ${name}`;
}

/** @param {number} count */
function formatCount(count) {
  return count.toLocaleString('en');
}

/** @param {number} count @param {string} noun */
function countOf(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} share */
function formatShare(share) {
  return `${Number((100 * (share || 0)).toPrecision(share < 0.1 ? 2 : 3))}%`;
}

/** Shows only the digits that are significant at ± `precision`. @param {Value} value @param {Value} precision */
function formatValue(value, precision = null) {
  if (value === null || Number.isNaN(value)) return '–';
  if (Math.abs(value) >= 1e15) return value.toExponential(1);
  if (!precision) return String(Number(value.toPrecision(Math.abs(value) < 1e4 ? 4 : 10)));
  return value.toFixed(Math.min(Math.max(Math.ceil(-Math.log10(precision / 2)), 0), 20));
}

/** @param {string} name such as "sensor_fault" */
function inWords(name) {
  return name.replace('_', ' ');
}
