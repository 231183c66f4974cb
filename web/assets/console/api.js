// The client for the daemon's HTTP API.

const TIMEOUT_MS = 6000;

class NoContact extends Error {}

class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The token is kept only while the tab is open. The operator's name is kept between visits. */
const operator = {
  get token() { return sessionStorage.getItem('token') ?? ''; },
  set token(value) { sessionStorage.setItem('token', value); },
  get name() { return localStorage.getItem('name') ?? ''; },
  set name(value) { localStorage.setItem('name', value); },
};

/** @param {string} path @param {RequestInit} request @param {string} token */
async function call(path, request, token) {
  /** @type {Record<string, string>} */
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const signal = AbortSignal.timeout(request.body ? 10 * TIMEOUT_MS : TIMEOUT_MS);
  const lost = () => { throw new NoContact(); };
  const answer = await fetch(path, { ...request, headers, signal }).catch(lost);
  const body = await answer.json().catch(lost);
  if (!answer.ok) throw new Refusal(answer.status, body.error);
  return body;
}

/** @param {string} what @param {Record<string, string>} query */
function read(what, query = {}) {
  return call(`api/${what}?${new URLSearchParams(query)}`, {}, operator.token);
}

/** @param {Record<string, string>} action @param {string} token @returns {Promise<{ summary: string }>} */
function post(action, token) {
  return call('api/actions', { method: 'POST', body: JSON.stringify(action) }, token);
}

/** @param {string} name */
function assetLink(name) {
  return `#asset/${encodeURIComponent(name)}`;
}
