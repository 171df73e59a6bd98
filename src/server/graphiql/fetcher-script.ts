const MAX_EVENTS = 100;

/** Browser code that sends GraphiQL's operations. It gives a subscription's events as one growing result. */
export const FETCHER_SCRIPT: string = String.raw`
  let authorization;
  let running;

  async function send(operation, given, show, run) {
    const headers = new Headers({
      accept: 'application/graphql-response+json, application/json, text/event-stream',
      'content-type': 'application/json',
      ...(authorization && { authorization }),
    });
    for (const [name, value] of Object.entries(given ?? {})) headers.set(name, value);
    // The request takes no signal, because leaving a tab must not cut a mutation short.
    const response = await fetch(location.pathname, { method: 'POST', headers, body: JSON.stringify(operation) });
    if (!response.headers.get('content-type')?.includes('text/event-stream')) return show(await response.json());

    run.hasEvents = true;
    let [events, rest] = [[], ''];
    const write = (text) => {
      const lines = (rest + text).split('\n');
      rest = lines.pop();
      for (const line of lines.filter((one) => one.startsWith('data: '))) {
        const event = JSON.parse(line.slice('data: '.length));
        // READY repeats in each quiet minute, and showing it would scroll the list to its top.
        if (events.length > 0 && Object.values(event.data ?? {})[0]?.kind === 'READY') continue;
        events = [event, ...events].slice(0, ${MAX_EVENTS});
        show({ eventsNewestFirst: events });
      }
    };
    const texts = response.body.pipeThrough(new TextDecoderStream());
    await texts.pipeTo(new WritableStream({ write }), { signal: run.signal });
  }

  const fetcher = (operation, { headers } = {}) => ({
    subscribe(observer) {
      const run = new AbortController();
      if (operation.operationName !== 'IntrospectionQuery') running = run;
      run.signal.onabort = () => observer.complete();
      const tell = (method) => (value) => run.signal.aborted || observer[method](value);
      send(operation, headers, tell('next'), run).then(() => run.abort(), tell('error'));
      return { unsubscribe: () => run.abort() };
    },
  });`;
