// The dialogs for operators' actions. Each asks for a name and an optional note, for the audit log.

/** @type {[string, string][]} */
const DURATIONS = [['1h', '1 hour'], ['8h', '8 hours'], ['1d', '1 day'], ['7d', '7 days'], ['30d', '30 days']];

/** @param {Field} field */
function fieldInput(field) {
  const input = field.choices
    ? el('select', '', ...field.choices.map(([value, label]) => Object.assign(el('option', '', label), { value })))
    : Object.assign(el('input', ''), { type: field.type ?? 'text', required: !field.optional, autocomplete: 'off' });
  input.name = field.name;
  if (field.value) input.value = field.value;
  return el('label', '', field.label, input);
}

/** @param {string} label @returns {Field} */
function tokenField(label) {
  return { name: 'token', label, type: 'password' };
}

/**
 * Opens a dialog. If `submit` fails, the dialog stays open and shows the reason.
 * @param {string} title @param {string} text @param {Field[]} fields
 * @param {(values: Record<string, string>, form: HTMLFormElement) => Promise<void>} submit
 */
function openDialog(title, text, fields, submit) {
  const problem = el('p', 'problem');
  const confirm = el('button', 'primary', title);
  const form = el('form', '', el('h2', '', title), el('p', 'quiet', text), el('div', 'fields', ...fields.map(fieldInput)), problem,
                  el('div', 'buttons', button('Cancel', () => dialog.close()), confirm));
  const dialog = el('dialog', '', form);
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    /** @type {Record<string, string>} */
    const values = {};
    new FormData(form).forEach((value, name) => { if (String(value).trim()) values[name] = String(value).trim(); });
    try {
      await submit(values, form);
      dialog.close();
    } catch (error) {
      problem.textContent = error instanceof Refusal ? `Refused: ${error.message}.` : 'The daemon did not answer. Check whether the action took effect.';
    }
    confirm.disabled = false;
  });
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {string} title @param {string} text @param {Record<string, string>} action @param {Field[]} fields */
function actionButton(title, text, action, fields = [], classes = '') {
  const asked = tokenField("Token (from the api-token file in the daemon's state folder)");
  const open = () => openDialog(title, text, [
    ...fields, { name: 'note', label: 'Note', optional: true }, { name: 'by', label: 'Your name', value: operator.name },
    ...(operator.token ? [] : [asked]),
  ], async ({ token = operator.token, ...values }, form) => {
    try {
      const { summary } = await post({ ...action, ...values }, token);
      Object.assign(operator, { token, name: values.by });
      document.dispatchEvent(new CustomEvent('acted', { detail: summary }));
    } catch (error) {
      const needsToken = error instanceof Refusal && error.status === 401 && !form.elements.namedItem('token');
      if (needsToken) form.querySelector('.fields')?.append(fieldInput(asked));
      throw error;
    }
  });
  return button(title, open, classes);
}

/** @param {AlertRecord} alert */
function alertButtons(alert) {
  const about = { alert: alert.id };
  /** @type {[string, string][]} */
  const verdicts = [['sensor_fault', 'Sensor fault'], ['process_fault', 'Process fault'], ['false_alarm', 'False alarm']];
  if (!alert.cleared) verdicts.push(['new_normal', 'New normal: train the candidate model on it']);
  return [
    !alert.cleared && !alert.review.acknowledged &&
      actionButton('Acknowledge', 'The alert stays listed, in grey, until it clears or gets worse.', { action: 'acknowledge', ...about }, [], 'primary'),
    alert.condition === 'shelved'
      ? actionButton('Unshelve', 'The alert asks for attention again.', { action: 'unshelve', ...about })
      : !alert.cleared && actionButton('Shelve', 'The alert asks for attention again after this time, if it is still open.', { action: 'shelve', ...about },
                                       [{ name: 'for', label: 'For', choices: DURATIONS, value: '8h' }]),
    actionButton('Record verdict', 'What did the alert turn out to be?', { action: 'verdict', ...about },
                 [{ name: 'verdict', label: 'Verdict', choices: verdicts }]),
  ];
}

/** @param {{ asset: string, sensor?: string }} about @param {boolean} isOut */
function maintenanceButton(about, isOut) {
  const subject = about.sensor ?? about.asset;
  if (isOut) return actionButton('End maintenance', `${subject} will be monitored again.`, { action: 'release', ...about });
  return actionButton('Maintenance', `${subject} is not checked during maintenance, and its alerts are cleared.`, { action: 'maintain', ...about },
                      [{ name: 'for', label: 'For', choices: [...DURATIONS, ['', 'Until it is ended']], value: '8h' }]);
}

/** @param {string} asset @param {string} sensor @param {string} health @param {boolean} isOut */
function sensorButtons(asset, sensor, health, isOut) {
  const about = { asset, sensor };
  return health === 'retired' ? [] : [
    maintenanceButton(about, isOut),
    health !== 'unchecked' && actionButton('Rebaseline', `${sensor} was recalibrated or replaced, so its present readings are accepted as correct.`, { action: 'rebaseline', ...about }),
    actionButton('Retire', `${sensor} is removed from the model for good, and its readings are no longer expected.`, { action: 'retire', ...about }),
  ];
}
