// The report of a replay.

// ISA-18.2's guidance, in alarms a day for one operator, from every source together.
const ACCEPTABLE_A_DAY = 150;
const MANAGEABLE_A_DAY = 300;
const ALERTS_OPEN_AT_FIRST = 3;
const DAY_MS = 864e5;

/** @param {ReportData} data */
function summary(data) {
  /** @type {[string, string][]} */
  const figures = [[formatCount(data.samples), 'samples'], [formatCount(data.raised), data.raised === 1 ? 'alert' : 'alerts'],
                   [formatShare(data.under_alert / data.samples), 'of the time under alert'],
                   [formatShare(data.anomalous / data.samples), 'of samples past the limit']];
  if (data.idle > 0) figures.push([formatShare(data.idle / data.samples), 'not checked: stopped, or between modes']);
  const labels = data.labels;
  if (labels) {
    figures.push([`${labels.alerted} of ${labels.faults}`, 'labelled faults alerted'],
                 [formatShare(labels.detected / labels.faulty), 'of faulty samples detected'],
                 [formatShare(labels.false_alarms / labels.normal), 'false alarms in normal samples']);
    if (labels.injected > 0) figures.push([`${labels.named} of ${labels.injected}`, 'injected faults attributed to the right sensor']);
  }
  return figureRow(figures);
}

/** @param {HTMLElement} main @param {ReportData} data @param {TimeChart[]} group @param {Span[]} spans */
function addTimeline(main, data, group, spans) {
  const trend = data.trend;
  const score = new TimeChart('Score against its limit', group, 'tall');
  const t2 = new TimeChart('T²: distance along the components', group);
  const spe = new TimeChart('SPE: distance from the components', group);
  main.append(section('Timeline', el('div', 'grid single', score.node),
    el('p', 'key', ...['critical', 'warning', 'advisory'].flatMap((severity) => [el('span', `swatch block ${severity}`), severity]),
       data.labels && el('span', 'swatch label'), data.labels && 'labelled faulty',
       el('small', '', `${data.stride > 1 ? `Each point is the worst of ${formatCount(data.stride)} samples. ` : ''}Drag to zoom; double-click to go back.`)),
    el('div', 'grid wide', t2.node, spe.node)));
  score.showScore(trend, spans);
  t2.showAgainstLimit(trend.time, trend.t2, trend.t2_limit, []);
  spe.showAgainstLimit(trend.time, trend.spe, trend.spe_limit, []);
}

/** A collapsible row, whose charts are drawn only once it is opened. @param {Child[]} heading @param {string} classes @param {(body: HTMLElement) => void} show */
function foldout(heading, classes, show) {
  const body = el('div', 'evidence');
  const node = el('details', '', el('summary', `alert-row ${classes}`, ...heading), body);
  node.addEventListener('toggle', () => show(body), { once: true });
  return node;
}

/** @param {HTMLElement} main @param {ReportData} data */
function addAlerts(main, data) {
  const rows = data.alerts.map((alert) => foldout(
    [badge(alert.severity), el('time', '', formatTime(alert.raised)), el('span', 'summary', alert.summary), el('small', '', lengthOf(alert))],
    alert.severity, (body) => showEvidence(body, alert, JSON.parse(data.onsets[alert.id] ?? 'null'))));
  main.append(section('Alerts', rows.length === 0 && el('p', 'quiet', 'None.'), ...rows,
    data.raised > rows.length && el('p', 'quiet', `These are the first ${formatCount(rows.length)} of ${formatCount(data.raised)}. Replay with --alerts FILE to get them all.`)));
  for (const row of rows.slice(0, ALERTS_OPEN_AT_FIRST)) row.open = true;
}

/** @param {HTMLElement} main @param {ReportData} data @param {TimeChart[]} group */
function addSensors(main, data, group) {
  const sensors = data.model.sensors.map((sensor, i) => ({ ...sensor, ...data.health[i] }))
    .sort((a, b) => b.faulty - a.faulty || b.missing - a.missing);
  const drawn = data.trend.sensors;
  const trends = foldout([`Trends of ${drawn.length < sensors.length ? `the ${drawn.length} worst` : 'all'} sensors`], '', (body) => {
    const charts = drawn.map((sensor) => new TimeChart(sensorHeading(sensor), group));
    fill(body, sensorKey(), el('div', 'grid wide', ...charts.map((chart) => chart.node)));
    drawn.forEach((sensor, i) => charts[i].showSensor(data.trend.time, sensor,
      data.alerts.filter((alert) => alert.suspects[0]?.sensor === sensor.name).map(spanOf), 'ink'));
  });
  main.append(section('Sensor health',
    table(['Sensor', 'Role', 'Alerts', 'Time excluded as faulty', 'Readings missing', 'Explained by the others'],
          sensors.map((sensor) => [sensorHeading(sensor), sensor.role, sensor.alerts ? String(sensor.alerts) : '',
            sensor.faulty ? formatShare(sensor.faulty) : '', sensor.missing ? formatShare(sensor.missing) : '',
            sensor.explained_by_others === null ? '' : formatShare(sensor.explained_by_others)]), 2),
    trends));
}

/** @param {HTMLElement} main @param {ReportData} data */
function addAlertLoad(main, data) {
  const load = data.load;
  if (!load || load.covered_days === 0 || data.idle === data.samples) return;
  const rate = data.raised / load.covered_days;
  const judgement = rate > MANAGEABLE_A_DAY ? 'more than one operator can manage' : rate > ACCEPTABLE_A_DAY ? 'more than is acceptable'
    : `${formatShare(rate / ACCEPTABLE_A_DAY)} of what is acceptable`;
  const chart = new BarChart('Alerts raised each day');
  main.append(section('Alerts a day',
    figureRow([[formatValue(Number(rate.toPrecision(3))), 'a day, on average'], [formatCount(load.busiest), 'on the busiest day'],
               [formatCount(load.floods), 'floods: over 10 in 10 minutes'], [formatCount(load.stale), 'open for over a day']]),
    el('p', '', `ISA-18.2's guidance is that one operator can accept about ${ACCEPTABLE_A_DAY} alarms a day, and manage ${MANAGEABLE_A_DAY} ` +
                `at the most, from all sources together. This asset alone gives ${judgement}.`,
       load.covered_days < 30 && ` The history covers only ${formatDuration(load.covered_days * 86400)}, and the guidance asks for 30 days.`),
    load.days.length > 0 && chart.node));
  if (load.days.length === 0) return;
  const day = (/** @type {string} */ time) => Math.floor(Date.parse(time) / DAY_MS) * DAY_MS;
  const guides = [ACCEPTABLE_A_DAY, MANAGEABLE_A_DAY].filter((guide) => guide < 10 * load.busiest);
  chart.show(load.days.map(([time, count]) => [day(time), count]), DAY_MS, (_, count) => (count > ACCEPTABLE_A_DAY ? 'warning' : 'muted'),
             { x: timeAxis(), y: { axisLabelWidth: 36, axisLabelFormatter: (/** @type {number} */ y) => (Number.isInteger(y) ? y : '') } },
             guides, [day(data.from), day(data.to)]);
}

function showReport() {
  /** @type {ReportData} */
  const data = JSON.parse(document.getElementById('data')?.textContent ?? '');
  Object.assign(clock, { timed: data.timed, utc: true });
  document.title = `${data.asset} · eigenwatch replay`;
  const main = el('main', 'report',
    el('div', 'title', el('h1', '', `Replay of ${data.asset}`), el('small', '', `${formatTime(data.from)} to ${formatTime(data.to)}${data.timed ? ' UTC' : ''}`)),
    summary(data));
  document.body.append(main);
  /** @type {TimeChart[]} */
  const group = [];
  const labels = (data.labels?.episodes ?? []).map(({ from, to }) => ({ from: Date.parse(from), to: Date.parse(to), tone: 'label' }));
  addTimeline(main, data, group, [...data.alerts.map(spanOf), ...labels]);
  addAlerts(main, data);
  addSensors(main, data, group);
  addAlertLoad(main, data);
  const model = el('div', '');
  main.append(section('Model', model),
              section('What was read', el('ul', 'quiet', ...data.read_notes.map((line) => el('li', '', line)), el('li', '', `By eigenwatch ${data.version}.`))));
  showModel(model, data.model);
}

showReport();
