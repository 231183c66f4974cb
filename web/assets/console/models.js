// An asset's model in service, and its candidate beside it.

/** @param {AssetStatus} asset */
function candidateLines({ candidate, gathering, trouble }) {
  return [
    candidate && el('p', '', `${candidate.accepted ? 'It has learnt the new normal. ' : ''}Against the last approved model, its components have turned ` +
      `${candidate.angle.toFixed(1)}°, no sensor has shifted by more than ${formatShare(candidate.shift)} of its limit, and limits are up to ` +
      `${candidate.widening.toFixed(2)} times as wide.${candidate.new_modes ? ' It has a new mode.' : ''}`),
    candidate?.objection && el('p', '', `It will not go into service until someone promotes it: ${candidate.objection}.`),
    gathering && el('p', 'quiet', `Collecting ${gathering.accepted ? 'samples of the new normal' : 'normal samples for the next candidate model'}: ` +
                                  `${formatCount(gathering.samples)} of ${formatCount(gathering.of)}.` +
                                  (gathering.paused ? ' This is paused until the warning on the asset has cleared.' : '')),
    trouble && el('p', 'quiet', `The last fit failed: ${trouble}.`),
    !candidate && !gathering && el('p', 'quiet', 'None.'),
  ];
}

/** @param {string} name */
function modelsPanel(name) {
  const [served, candidate, lines] = [el('div', ''), el('div', ''), el('div', '')];
  const [servedButtons, candidateButtons] = [el('div', 'buttons'), el('div', 'buttons')];
  const node = el('section', 'grid wide',
    el('div', '', el('div', 'title', el('h2', '', 'Model in service'), servedButtons), served),
    el('div', '', el('div', 'title', el('h2', '', 'Candidate model'), candidateButtons), candidate, lines));
  const about = { asset: name };
  let shown = '';
  return { node, async show(/** @type {AssetStatus} */ asset) {
    node.hidden = !asset.model;
    fill(lines, ...candidateLines(asset));
    const state = JSON.stringify([asset.model, asset.candidate?.model]);
    if (state === shown || !asset.model) return;
    /** @type {{ in_service: ModelSummary | null, candidate: ModelSummary | null }} */
    const models = await read('models', about);
    shown = state;
    fill(servedButtons, asset.can_roll_back && actionButton('Roll back', 'The previous model goes back into service.', { action: 'rollback', ...about }));
    fill(candidateButtons, models.candidate && actionButton('Promote', 'The candidate model goes into service. You can roll it back.', { action: 'promote', ...about }));
    if (models.in_service) showModel(served, models.in_service);
    if (models.candidate) showModel(candidate, models.candidate);
    else fill(candidate);
  } };
}
