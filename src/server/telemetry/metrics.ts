import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Mutation } from '../../catalog/model.js';
import type { TablestoreError } from '../../client/transport/errors.js';
import type { CallObserver } from '../../client/transport/options.js';
import type { CallRecord } from '../../data/spending/cost.js';

const PREFIX = 'tablestore_graphql_';
const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];

/** Prometheus metrics. Every label comes from a bounded set: none is chosen by a caller. */
export class Metrics {
  readonly registry: Registry = new Registry();
  private readonly requests = this.counter('requests_total', 'HTTP requests to /graphql.', ['status']);
  private readonly errors = this.counter('errors_total', 'GraphQL errors in answers.', ['code']);
  private readonly latency = this.histogram('request_duration_seconds', 'Time to answer a request.', []);
  private readonly calls = this.counter('calls_total', 'Tablestore calls, retries included.', [
    'table',
    'operation',
    'outcome',
  ]);
  private readonly retries = this.counter('retries_total', 'Tablestore calls that were retries.', [
    'table',
    'operation',
  ]);
  private readonly capacity = this.counter('capacity_units_total', 'Capacity units consumed.', ['table']);
  private readonly callLatency = this.histogram('call_duration_seconds', 'Time of a Tablestore call.', ['operation']);
  private readonly writes = this.counter('writes_total', 'Rows that mutations wrote, or failed to.', [
    'table',
    'mutation',
    'outcome',
  ]);

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  /** Returns the function to call with the answer's status. */
  startRequest(): (status: number) => void {
    const stop = this.latency.startTimer();
    return (status) => {
      stop();
      this.requests.inc({ status });
    };
  }

  watchSubscriptions(subscriptions: { readonly count: number }): void {
    const options = { name: `${PREFIX}subscriptions`, help: 'Open subscriptions.', registers: [this.registry] };
    const gauge: Gauge = new Gauge({ ...options, collect: () => gauge.set(subscriptions.count) });
  }

  countError(code: unknown): void {
    this.errors.inc({ code: typeof code === 'string' ? code : 'NONE' });
  }

  countUnits({ table, capacityUnits }: CallRecord): void {
    if (capacityUnits > 0) this.capacity.inc({ table }, capacityUnits);
  }

  countWrite({ table, name }: Mutation, outcome: string): void {
    this.writes.inc({ table: table.name, mutation: name, outcome });
  }

  readonly observeCall: CallObserver = ({ operation, table = '', number }) => {
    const stop = this.callLatency.startTimer({ operation });
    if (number > 1) this.retries.inc({ table, operation });
    return ({ error }) => {
      stop();
      const outcome = error ? ((error as TablestoreError).code ?? 'Cancelled') : 'ok';
      this.calls.inc({ table, operation, outcome });
    };
  };

  private counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: PREFIX + name, help, labelNames, registers: [this.registry] });
  }

  private histogram(name: string, help: string, labelNames: string[]): Histogram {
    return new Histogram({ name: PREFIX + name, help, labelNames, buckets: SECONDS, registers: [this.registry] });
  }
}
