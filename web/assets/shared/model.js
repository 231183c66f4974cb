// A model's description, for the console and the report.

const LOADINGS_SHOWN = 60;

/** @param {number} loading @param {number} largest */
function loadingBar(loading, largest) {
  const bar = el('i', '');
  const width = (50 * Math.abs(loading)) / largest;
  Object.assign(bar.style, { width: `${width}%`, left: `${loading < 0 ? 50 - width : 50}%` });
  return Object.assign(el('span', 'loading', bar), { title: String(loading) });
}

/** @param {ModelSummary} model */
function loadingTable(model) {
  const largest = Math.max(...model.loadings.map((column) => Math.max(...column.map(Math.abs))));
  const weight = (/** @type {number} */ i) => Math.max(...model.loadings.map((column) => Math.abs(column[i])));
  const order = model.sensors.map((_, i) => i);
  if (order.length > LOADINGS_SHOWN) order.sort((a, b) => weight(b) - weight(a));
  return el('div', 'loadings',
    table(['Loadings', ...model.loadings.map((_, c) => `PC${c + 1}`)],
          order.slice(0, LOADINGS_SHOWN).map((i) => [model.sensors[i].name, ...model.loadings.map((column) => loadingBar(column[i], largest))])),
    order.length > LOADINGS_SHOWN && el('p', 'quiet', `These are the ${LOADINGS_SHOWN} sensors with the largest loadings, of ${order.length}.`));
}

/** Fills `node`, which must be in the page. @param {HTMLElement} node @param {ModelSummary} model */
function showModel(node, model) {
  const period = model.from && model.to ? `, ${formatTime(model.from)} to ${formatTime(model.to)}` : '';
  const scree = new BarChart('Share of variance by component; the dark ones are retained');
  fill(node,
    el('p', '', el('code', '', model.model), model.provisional && el('small', '', 'provisional: its training data have not been confirmed as normal')),
    el('p', '', `Learnt from ${countOf(model.rows, 'sample')}${period}. ${countOf(model.components, 'component')} ` +
                `${model.components === 1 ? 'explains' : 'explain'} ` +
                `${formatShare(model.explained)} of the variance${model.modes > 1 ? ` in the first of ${model.modes} modes` : ''}. ` +
                `Limits are set for ${formatShare(model.false_alarm_rate)} false alarms.`),
    model.notes.length > 0 && el('ul', 'quiet', ...model.notes.map((note) => el('li', '', note))),
    scree.node, loadingTable(model));
  Chart.sweep();
  scree.show(model.variance_shares.map((share, i) => [i + 1, share]), 1, (x) => (x <= model.components ? 'muted' : 'estimate'), {
    x: { drawGrid: false, pixelsPerLabel: 30, axisLabelFormatter: (/** @type {number} */ x) => (Number.isInteger(x) ? x : '') },
    y: { axisLabelWidth: 36, axisLabelFormatter: formatShare } });
}
