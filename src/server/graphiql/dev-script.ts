const POLL_MS = 1000;

/** Browser code for the bar that `dev` puts above GraphiQL. It follows the callers, errors and warnings. */
export const DEV_SCRIPT: string = String.raw`
  const CALLER = 'tablestore-graphql:caller';
  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const choice = element('select');
  const caller = element('label', { className: 'dev-caller' }, 'Signed in as', choice);
  const notice = element('div', { className: 'dev-notice', role: 'alert' });
  const warnings = element('details', { className: 'dev-warnings', open: true });
  const show = (text) => { if (notice.textContent !== text) notice.textContent = text; };

  function showCaller() {
    const chosen = status.callers.find(({ name }) => name === read(CALLER));
    const { name = '', header } = read(CALLER) === '' ? {} : (chosen ?? status.callers[0] ?? {});
    if (header !== authorization) running?.abort();
    authorization = header;
    caller.hidden = status.callers.length === 0;
    choice.disabled = /"authorization"/i.test(openTab?.headers);
    const options = [...status.callers.map((one) => new Option(one.name, one.name)), new Option('nobody', '')];
    choice.replaceChildren(...(choice.disabled ? [new Option("this tab's Authorization header", name)] : options));
    choice.value = name;
    if (!caller.hidden) sessionStorage.setItem(CALLER, JSON.stringify(name));
  }
  choice.onchange = () => { write(CALLER, choice.value); showCaller(); };
  onHeadersChange = showCaller;

  function showBuild() {
    const lines = status.warnings.map((line) => element('p', {}, line));
    if (!same(status.examples, examples)) lines.push(element('p', {}, 'Reload the page to renew the example tabs.'));
    warnings.hidden = lines.length === 0;
    warnings.replaceChildren(element('summary', {}, 'Warnings: ' + lines.length), ...lines);
    showCaller();
  }
  showBuild();

  async function follow() {
    const latest = await fetch(location.pathname.replace(/\/?$/, '/status'))
      .then((response) => response.json())
      .catch(() => undefined);
    if (!latest) return show('"tablestore-graphql dev" does not answer. Start it again, and this page will follow.');
    show(latest.problem ?? '');
    const refetch = document.querySelector('button[aria-label^="Re-fetch GraphQL schema"]:enabled');
    if (latest.build === status.build || !refetch) return;
    status = latest;
    // GraphiQL takes tabs only when it starts. A reload would lose typed headers and the events on show.
    if (!same(status.examples, examples) && !hasHeaders && !running?.hasEvents) return location.reload();
    showBuild();
    refetch.click();
  }
  addEventListener('DOMContentLoaded', async () => {
    document.body.prepend(caller, notice, warnings);
    for (;;) {
      if (!document.hidden) await follow();
      await new Promise((resolve) => setTimeout(resolve, ${POLL_MS}));
    }
  });`;
