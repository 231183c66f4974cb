// An alert's evidence, for the console and the report.

const MEANING_OF_CAUSE = new Map([
  ['sensor', 'One instrument disagrees with the rest. Check it. Under a warning, its estimate is used in place of its readings.'],
  ['process', 'The relations between the sensors have changed. Look at the process, starting with the sensors listed here.'],
  ['regime', 'The sensors agree with each other, but the asset is outside the range that it was trained on. If that is normal now, update the model.'],
  ['data', 'Readings are missing, impossible, frozen or not arriving: check the wiring and the gateway. If the summary names the model instead, the daemon’s log says what is wrong with it.'],
]);

/** @param {AlertRecord} alert @returns {Span} */
function spanOf(alert) {
  return { from: Date.parse(alert.onset), to: alert.cleared ? Date.parse(alert.cleared) : Infinity,
           tone: alert.condition === 'cleared' ? 'muted' : alert.severity };
}

/** @param {AlertRecord} alert */
function lengthOf(alert) {
  return alert.cleared ? formatDuration(Math.max(Date.parse(alert.cleared) - Date.parse(alert.raised), 0) / 1000) : 'still open';
}

/** @param {{ name: string, description: string, unit: string }} sensor */
function sensorHeading(sensor) {
  const detail = [sensor.description, sensor.unit].filter(Boolean).join(', ');
  return el('span', '', sensor.name, detail && el('small', '', detail));
}

function sensorKey() {
  return el('p', 'key', el('span', 'swatch ink'), 'reading', el('span', 'swatch estimate'), 'what the other sensors imply');
}

/** @param {Suspect[]} suspects */
function suspectTable(suspects) {
  return suspects.length > 0 && table(['Suspect, likeliest first', 'Fault', 'Reading', 'Estimate', '±', 'Off by'],
    suspects.map(({ sensor, fault, reading, estimate, uncertainty }) => [
      sensor, fault ?? '', formatValue(reading, uncertainty), formatValue(estimate, uncertainty), formatValue(uncertainty, uncertainty),
      formatValue(reading === null || estimate === null ? null : reading - estimate, uncertainty)]), 2);
}

/** @param {StoryEntry[]} story */
function storyTable(story) {
  return table(['When', 'What', ''], story.map((entry) => [
    el('time', '', formatTime(entry.time)), entry.what,
    el('span', '', entry.summary, entry.by && el('small', '', `by ${entry.by}`), entry.note && el('q', '', entry.note))]));
}

/** Fills `node`, which must be in the page. @param {HTMLElement} node @param {AlertRecord} alert @param {Onset | null} trend */
function showEvidence(node, alert, trend) {
  const charts = el('div', 'grid wide');
  fill(node,
    el('p', 'quiet', MEANING_OF_CAUSE.get(alert.cause)),
    suspectTable(alert.suspects),
    trend ? charts : alert.model && el('p', 'quiet', 'No trend was kept for this alert.'),
    trend && trend.sensors.length > 0 && sensorKey(),
    storyTable(alert.story ?? []));
  Chart.sweep();
  if (!trend) return;
  /** @type {TimeChart[]} */
  const group = [];
  const sensors = trend.sensors.map((sensor) => new TimeChart(sensorHeading(sensor), group, 'tall'));
  const score = new TimeChart('Score against its limit', group, 'tall');
  fill(charts, ...group.map((chart) => chart.node));
  const spans = [{ ...spanOf(alert), tone: alert.severity }];
  sensors.forEach((chart, i) => chart.showSensor(trend.time, trend.sensors[i], spans, 'ink'));
  score.showScore(trend, spans);
}
