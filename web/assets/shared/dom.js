// DOM helpers. Text is always inserted as text, never as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 */
function el(tag, classes, ...children) {
  const node = document.createElement(tag);
  if (classes) node.className = classes;
  fill(node, ...children);
  return node;
}

/** @param {Element} node @param {Child[]} children */
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children) if (child) node.append(child);
}

/** @type {WeakMap<Element, string>} */
const shownState = new WeakMap();

/**
 * Refills a node only if `state` has changed, so that a refresh does not take a click or a selection away.
 * @param {Element} node @param {unknown} state @param {() => Child[]} build
 */
function fillIfChanged(node, state, build) {
  const text = JSON.stringify(state);
  if (shownState.get(node) === text) return;
  shownState.set(node, text);
  fill(node, ...build());
}

/** @param {string} label @param {() => void} onClick */
function button(label, onClick, classes = '') {
  const node = el('button', classes, label);
  node.type = 'button';
  node.addEventListener('click', onClick);
  return node;
}

/** @param {string} href @param {string} classes @param {Child[]} children */
function link(href, classes, ...children) {
  return Object.assign(el('a', classes, ...children), { href });
}

/** @param {string[]} headings @param {Child[][]} rows @param {number} firstNumber the first column that is right-aligned */
function table(headings, rows, firstNumber = Infinity) {
  const align = (/** @type {number} */ column) => (column >= firstNumber ? 'number' : '');
  return el('div', 'scrolls', el('table', '',
    el('thead', '', el('tr', '', ...headings.map((heading, column) => el('th', align(column), heading)))),
    el('tbody', '', ...rows.map((row) => el('tr', '', ...row.map((cell, column) => el('td', align(column), cell)))))));
}

/** @param {string} heading @param {Child[]} children */
function section(heading, ...children) {
  return el('section', '', el('h2', '', heading), ...children);
}

/** A badge whose shape shows the condition as well as its colour does. @param {string} condition */
function badge(condition) {
  return el('span', `badge ${condition}`, condition);
}

/** @param {[string, string][]} figures each a value, and what it is */
function figureRow(figures) {
  return el('div', 'figures', ...figures.map(([value, label]) => el('div', 'card', el('strong', '', value), label)));
}
