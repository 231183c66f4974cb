// Chooses the view from the URL, refreshes it, and shows a banner when it cannot.

const REFRESH_MS = 1500;

function viewOfAddress() {
  const [kind, ...rest] = location.hash.slice(1).split('/');
  let subject = rest.join('/');
  try {
    subject = decodeURIComponent(subject);
  } catch {
    // The URL was typed without percent-encoding.
  }
  if (kind === 'asset') return assetView(subject);
  if (kind === 'alert') return alertView(subject);
  return kind === 'alerts' ? alertsView() : overviewView();
}

function startConsole() {
  const [banner, toast, updated, main] = [el('div', 'banner'), el('div', 'toast'), el('span', 'updated'), el('main', '')];
  banner.setAttribute('role', 'alert');
  fill(document.body, el('nav', '', link('#', 'brand', 'eigenwatch'), link('#', '', 'Assets'), link('#alerts', '', 'Alerts'), updated), banner, main, toast);
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  /** @type {View} */
  let view;
  let [timer, turn, lastAnswer] = [0, 0, 0];

  /** @param {unknown} error @returns {Child[]} */
  const explain = (error) => {
    if (!(error instanceof Refusal)) {
      return [`No contact with the daemon${lastAnswer ? ` since ${formatTime(lastAnswer)}` : ''}. What this page shows is out of date.`];
    }
    const signIn = () => openDialog('Sign in', 'This daemon requires a token to show its data.', [tokenField('Token')], async ({ token }) => {
      await call('api/alerts', {}, token);
      operator.token = token;
    });
    return [`The daemon says: ${error.message}.`, error.status === 401 && button('Sign in', signIn)];
  };

  const refresh = async () => {
    clearTimeout(timer);
    const own = ++turn;
    /** @type {Child[]} */
    let trouble = [];
    let isStale = false;
    try {
      await view.refresh();
      lastAnswer = Date.now();
      const readiness = await read('health');
      if (readiness.trouble) trouble = [`The daemon has a problem: ${readiness.trouble}.`];
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof NoContact)) reportError(error);
      [trouble, isStale] = [explain(error), true];
    }
    if (own !== turn) return;
    fillIfChanged(banner, trouble[0] ?? '', () => trouble);
    document.body.classList.toggle('stale', isStale);
    updated.textContent = lastAnswer ? `${formatTime(lastAnswer)} ${zone}` : '';
    timer = setTimeout(refresh, REFRESH_MS);
  };

  const navigate = () => {
    // A link may bring the token, which must not stay in the address or its history.
    if (location.hash.startsWith('#token=')) {
      operator.token = location.hash.slice('#token='.length);
      history.replaceState(null, '', '#');
    }
    view = viewOfAddress();
    document.title = `${view.title} · eigenwatch`;
    fill(main, view.node);
    Chart.sweep();
    refresh();
  };
  window.addEventListener('hashchange', navigate);
  document.addEventListener('acted', (event) => {
    const summary = /** @type {CustomEvent<string | null>} */ (event).detail;
    if (summary) fill(toast, el('p', '', summary));
    refresh();
  });
  navigate();
}

document.addEventListener('DOMContentLoaded', startConsole);
