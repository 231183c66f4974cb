// One asset: its statistics, its sensors and its models.

const SENSORS_PER_PAGE = 12;

/** @param {string} asset @param {SensorNow} sensor @param {TimeChart[]} group */
function sensorCard(asset, sensor, group) {
  const chart = new TimeChart(sensorHeading({ ...sensor, name: sensor.sensor }), group, 'sensor');
  const [health, values, buttons] = [el('span', ''), el('span', 'values'), el('div', 'buttons')];
  chart.head.append(health);
  chart.node.append(el('footer', '', values, buttons));
  return { chart, show(/** @type {SensorNow} */ now, /** @type {string} */ tone, /** @type {boolean} */ isOut) {
    chart.node.className = `card chart sensor ${tone}`;
    fill(health, el('span', `badge ${tone}`, now.health));
    fill(values, el('strong', '', formatValue(now.reading, now.uncertainty)),
         now.estimate !== null && ` against an estimate of ${formatValue(now.estimate, now.uncertainty)} ± ${formatValue(now.uncertainty, now.uncertainty)}`,
         now.offset !== null && Math.abs(now.offset) > (now.offset_uncertainty ?? 0) &&
           `; recently ${formatValue(Math.abs(now.offset), now.offset_uncertainty)} ${now.offset > 0 ? 'high' : 'low'}`);
    fillIfChanged(buttons, [now.health, isOut], () => sensorButtons(asset, now.sensor, now.health, isOut));
  } };
}

/** The colour of the most urgent unanswered alert that names the sensor, if any. @param {string} sensor @param {AlertRecord[]} alerts */
function toneOfSensor(sensor, alerts) {
  const naming = alerts.find((alert) => alert.suspects.some((suspect) => suspect.sensor === sensor));
  return naming && NEEDS_ATTENTION.includes(naming.condition ?? '') ? naming.severity : 'ink';
}

/** @param {[string, string][]} choices @param {string} chosen @param {(value: string) => void} choose */
function switcher(choices, chosen, choose) {
  return el('div', 'switcher', ...choices.map(([value, label]) => button(label, () => choose(value), value === chosen ? 'chosen' : '')));
}

/** @param {AssetStatus} asset */
function assetNotes(asset) {
  return [
    asset.learning && `Learning its first model: ${formatCount(asset.learning.samples)} of ${countOf(asset.learning.of, 'sample')}.`,
    asset.learning && asset.trouble && `The last fit failed: ${asset.trouble}.`,
    ...asset.maintenance.map(({ sensor, until }) => `${sensor ?? asset.asset} is out for maintenance${until ? ` until ${formatTime(until)}` : ''}.`),
  ].filter(Boolean).join(' ');
}

/** @param {string} name @returns {View} */
function assetView(name) {
  /** @type {TimeChart[]} */
  const group = [];
  const score = new TimeChart('Score against its limit', group, 'tall');
  const components = new ComponentChart('First two components, in their control ellipse', 'tall');
  const t2 = new TimeChart('T²: distance along the components', group);
  const spe = new TimeChart('SPE: distance from the components', group);
  const [title, notes, alerts, spanChoice, sensorChoice, cards, past] =
    ['title', 'quiet', '', 'title', 'title', 'grid', ''].map((classes) => el('div', classes));
  const statistics = el('div', '', spanChoice, el('div', 'grid thirds', score.node, components.node), el('div', 'grid wide', t2.node, spe.node));
  const charts = el('div', '', statistics, sensorChoice, cards);
  const models = modelsPanel(name);
  /** @type {Map<string, ReturnType<typeof sensorCard>>} */
  const sensorCards = new Map();
  const chosen = { span: 'recent', first: '0', lines: 'both' };

  /** @param {keyof typeof chosen} what @param {[string, string][]} choices */
  const choice = (what, choices) => switcher(choices, chosen[what], (value) => {
    chosen[what] = value;
    for (const chart of group) chart.graph?.updateOptions({ dateWindow: null });
    document.dispatchEvent(new CustomEvent('acted'));
  });

  /** @param {AssetDetail} asset @param {Trend} trend */
  const showSensors = (asset, trend) => {
    /** @type {[string, string][]} */
    const pages = [];
    for (let first = 0; first < asset.sensors.length; first += SENSORS_PER_PAGE) pages.push([String(first), String(pages.length + 1)]);
    fillIfChanged(sensorChoice, [chosen, pages], () => [el('h2', '', 'Sensors, worst first'), sensorKey(),
      pages.length > 1 && choice('first', pages), choice('lines', [['both', 'With estimates'], ['raw', 'Raw']])]);
    const shown = trend.sensors.map((sensor) => {
      const now = /** @type {SensorNow} */ (asset.sensors.find((one) => one.sensor === sensor.name));
      const card = sensorCards.get(sensor.name) ?? sensorCard(name, now, group);
      sensorCards.set(sensor.name, card);
      return { sensor, now, card };
    });
    fillIfChanged(cards, shown.map(({ sensor }) => sensor.name), () => shown.map(({ card }) => card.chart.node));
    Chart.sweep();
    for (const { sensor, now, card } of shown) {
      const tone = toneOfSensor(sensor.name, asset.alerts);
      card.show(now, tone, asset.maintenance.some((order) => order.sensor === sensor.name));
      card.chart.showSensor(trend.time, sensor, [], tone, chosen.lines === 'both');
    }
  };

  return { node: el('div', '', title, notes, alerts, charts, models.node, past), title: name, async refresh() {
    /** @type {[AssetDetail, { alerts: AlertRecord[] }]} */
    const [asset, history] = await Promise.all([
      read('asset', { name, span: chosen.span, first: chosen.first, sensors: String(SENSORS_PER_PAGE) }),
      read('alerts', { asset: name, cleared: '20' })]);
    if (Number(chosen.first) >= asset.sensors.length) chosen.first = '0';
    const isOut = asset.maintenance.some(({ sensor }) => sensor === null);
    fillIfChanged(title, [asset.condition, isOut], () => [
      el('h1', '', name), badge(asset.condition), el('div', 'buttons', maintenanceButton({ asset: name }, isOut))]);
    notes.textContent = assetNotes(asset);
    fillIfChanged(alerts, asset.alerts, () => asset.alerts.map((alert) => alertRow(alert, false)));
    const cleared = history.alerts.filter((alert) => alert.cleared);
    fillIfChanged(past, cleared, () => [cleared.length > 0 && section('Recently cleared', ...cleared.map((alert) => alertRow(alert, false)))]);

    const trend = asset.trend;
    charts.hidden = !trend?.time.length;
    statistics.hidden = !asset.model;
    if (trend?.time.length) {
      fillIfChanged(spanChoice, [chosen.span, asset.stride], () => [
        el('h2', '', 'All sensors together'),
        (asset.stride ?? 1) > 1 && el('small', '', `Each point is the worst of ${asset.stride} samples.`),
        choice('span', [['recent', 'Recent'], ['long', 'Longer term']])]);
      const spans = history.alerts.map(spanOf).map((span, i) => (NEEDS_ATTENTION.includes(history.alerts[i].condition ?? '') ? span : { ...span, tone: 'muted' }));
      score.showScore(trend, spans);
      t2.showAgainstLimit(trend.time, trend.t2, trend.t2_limit, []);
      spe.showAgainstLimit(trend.time, trend.spe, trend.spe_limit, []);
      components.show(trend);
      showSensors(asset, trend);
    }
    await models.show(asset);
  } };
}
