// The list of alerts, and one alert.

/** @param {AlertRecord} alert */
function reviewLine({ review, condition }) {
  if (review.verdict) return `${inWords(review.verdict.verdict ?? '')}, says ${review.verdict.by}`;
  if (condition === 'shelved') return `until ${formatTime(review.shelved?.until ?? 0)}, by ${review.shelved?.by}`;
  return review.acknowledged ? `by ${review.acknowledged.by}` : '';
}

/** @param {AlertRecord} alert */
function alertRow(alert, withAsset = true) {
  return link(`#alert/${encodeURIComponent(alert.id)}`, `alert-row ${alert.condition}`,
    badge(alert.condition ?? ''), el('time', '', formatTime(alert.raised)), withAsset && el('strong', '', alert.asset),
    el('span', 'summary', alert.summary), el('small', '', reviewLine(alert)));
}

/** @returns {View} */
function alertsView() {
  const node = el('div', '');
  return { node, title: 'Alerts', async refresh() {
    /** @type {{ alerts: AlertRecord[] }} */
    const { alerts } = await read('alerts', { cleared: '200' });
    const list = (/** @type {AlertRecord[]} */ some) => (some.length > 0 ? some.map((alert) => alertRow(alert)) : [el('p', 'quiet', 'None.')]);
    fillIfChanged(node, alerts, () => [
      section('Open', ...list(alerts.filter((alert) => !alert.cleared))),
      section('Recently cleared', ...list(alerts.filter((alert) => alert.cleared)))]);
  } };
}

/** @param {string} id @returns {View} */
function alertView(id) {
  const [head, evidence] = [el('div', ''), el('div', 'evidence')];
  let shown = '';
  return { node: el('div', '', head, evidence), title: 'Alert', async refresh() {
    /** @type {AlertRecord} */
    const alert = await read('alert', { id });
    fillIfChanged(head, { ...alert, trend: null }, () => [
      el('div', 'title', el('h1', '', alert.model ? link(assetLink(alert.asset), '', alert.asset) : alert.asset), badge(alert.condition ?? ''),
         el('small', '', reviewLine(alert)), el('div', 'buttons', ...alertButtons(alert))),
      el('p', `lead ${alert.condition}`, alert.summary),
      el('p', 'quiet', `Began ${formatTime(alert.onset)}, raised ${formatTime(alert.raised)}, `,
         alert.cleared ? `cleared after ${lengthOf(alert)}. ` : 'still open. ', 'Alert ', el('code', '', alert.id),
         alert.provisional ? ', raised by a provisional model.' : '.')]);
    const state = JSON.stringify(alert);
    if (state !== shown) showEvidence(evidence, alert, alert.trend ?? null);
    shown = state;
  } };
}
