// All assets at a glance, worst first.

const TILES_AT_FIRST = 120;
const ALERTS_AT_FIRST = 6;
const NEEDS_ATTENTION = ['critical', 'warning', 'advisory'];

/** The recent scores, with the limit two thirds of the way up. @param {number[]} peaks */
function sparkline(peaks) {
  /** @param {string} tag @param {Record<string, string>} attributes */
  const shape = (tag, attributes) => {
    const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  };
  const height = (/** @type {number} */ score) => 30 - 20 * (score <= 1 ? score : 1.45 - 0.45 / score);
  const plot = shape('svg', { viewBox: '0 0 31 30', preserveAspectRatio: 'none', 'aria-hidden': 'true' });
  plot.append(shape('path', { d: 'M0 10H31' }), shape('polyline', { points: peaks.map((peak, i) => `${i},${height(peak)}`).join(' ') }));
  return plot;
}

/** @param {AssetStatus} asset */
function tileLine(asset) {
  if (asset.alerts.length > 0) return asset.alerts[0].summary;
  if (asset.condition === 'maintenance') return 'Out for maintenance';
  if (asset.learning) return `${formatCount(asset.learning.samples)} of ${countOf(asset.learning.of, 'sample')} learnt`;
  if (asset.condition === 'waiting') return 'No data since the daemon started';
  if (asset.maintenance.length > 0) return `${countOf(asset.maintenance.length, 'sensor')} out for maintenance`;
  return asset.last_sample ? formatTime(asset.last_sample) : '';
}

/** @param {AssetStatus[]} assets */
function conditionCounts(assets) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { condition } of assets) counts.set(condition, (counts.get(condition) ?? 0) + 1);
  return [...counts].map(([condition, count]) => el('span', `badge ${condition}`, `${formatCount(count)} ${condition}`));
}

/** @param {Fleet} fleet @param {number} owned */
function fleetLine(fleet, owned) {
  const others = fleet.daemons.filter((name) => name !== fleet.daemon);
  return `This daemon, ${fleet.daemon}, owns ${formatCount(owned)} of the fleet's ${countOf(owned + Object.keys(fleet.elsewhere).length, 'asset')}, and shows only those. `
    + (others.length > 0 ? `The other daemons are ${others.join(', ')}.` : 'No other daemon is present.');
}

/** @returns {View} */
function overviewView() {
  const [headline, counts, urgent, grid, more] = [el('h1', ''), el('div', 'counts'), el('div', ''), el('div', 'tiles'), el('p', '')];
  const fleetNote = el('p', 'quiet');
  const filter = Object.assign(el('input', 'filter'), { type: 'search', placeholder: 'Find an asset', ariaLabel: 'Find an asset' });
  /** @type {Map<string, HTMLElement>} */
  const tiles = new Map();
  /** @type {AssetStatus[]} */
  let assets = [];
  /** @type {Fleet['elsewhere']} */
  let elsewhere = {};
  let limit = TILES_AT_FIRST;

  const tileOf = (/** @type {AssetStatus} */ asset) => {
    const tile = tiles.get(asset.asset) ?? link(assetLink(asset.asset), '');
    tiles.set(asset.asset, tile);
    tile.className = `card tile ${asset.condition}`;
    fillIfChanged(tile, [asset.condition, asset.peaks, tileLine(asset)], () => [
      el('h3', '', asset.asset),
      el('header', '', sparkline(asset.peaks), asset.condition !== 'normal' && badge(asset.condition)), el('p', '', tileLine(asset))]);
    return tile;
  };
  const showTiles = () => {
    const isWanted = (/** @type {string} */ name) => name.toLowerCase().includes(filter.value.trim().toLowerCase());
    const found = assets.filter((asset) => isWanted(asset.asset));
    const away = Object.entries(elsewhere).find(([name]) => isWanted(name));
    const shown = found.slice(0, limit);
    const nodes = shown.map(tileOf);
    fillIfChanged(grid, shown.map((asset) => asset.asset), () => nodes);
    fillIfChanged(more, [found.length, limit, away], () => [
      found.length === 0 && (away ? `${away[0]} is ${away[1] ? `owned by ${away[1]}` : 'not owned by any daemon at the moment'}.` : 'No asset has that name.'),
      found.length > limit && button(`Show the other ${formatCount(found.length - limit)}`, () => { limit = Infinity; showTiles(); })]);
  };
  filter.addEventListener('input', showTiles);

  return { node: el('div', '', el('div', 'title', headline, counts, filter), fleetNote, urgent, grid, more), title: 'Assets', async refresh() {
    /** @type {{ assets: AssetStatus[], input_alerts: AlertRecord[], fleet: Fleet | null }} */
    const all = await read('assets');
    const byName = new Intl.Collator('en', { numeric: true });
    assets = all.assets.sort((a, b) => b.urgency - a.urgency || byName.compare(a.asset, b.asset));
    const open = [...all.input_alerts, ...assets.flatMap((asset) => asset.alerts)];
    const unanswered = open.filter((alert) => NEEDS_ATTENTION.includes(alert.condition ?? ''));
    headline.textContent = unanswered.length > 0 ? `${countOf(unanswered.length, 'alert')} to answer`
      : open.length > 0 ? `${countOf(open.length, 'alert')} open, all answered` : 'No alerts';
    fill(counts, ...conditionCounts(assets));
    elsewhere = all.fleet?.elsewhere ?? {};
    fleetNote.hidden = !all.fleet;
    fleetNote.textContent = all.fleet ? fleetLine(all.fleet, assets.length) : '';
    // An input's alert has no tile, so it is listed even once it has been answered.
    const listed = [...new Set([...all.input_alerts, ...unanswered])];
    fillIfChanged(urgent, listed, () => [
      ...listed.slice(0, ALERTS_AT_FIRST).map((alert) => alertRow(alert)),
      listed.length > ALERTS_AT_FIRST && link('#alerts', 'quiet', `and ${formatCount(listed.length - ALERTS_AT_FIRST)} more`)]);
    showTiles();
  } };
}
