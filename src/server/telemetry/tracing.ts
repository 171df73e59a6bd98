import { SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import type { TablestoreError } from '../../client/transport/errors.js';
import type { CallObserver } from '../../client/transport/options.js';

// Until the application registers an SDK, this tracer hands out spans that record nothing.
const tracer = trace.getTracer('tablestore-graphql');
const CLIENT_SPAN = { kind: SpanKind.CLIENT };

/** One OpenTelemetry span for each try of a Tablestore call. */
export const traceCall: CallObserver = ({ operation, table, number }) => {
  const span = tracer.startSpan(operation, CLIENT_SPAN);
  if (!span.isRecording()) return undefined;
  if (table !== undefined) span.updateName(`${operation} ${table}`);
  span.setAttributes({
    'db.system.name': 'tablestore',
    'db.operation.name': operation,
    'db.collection.name': table,
    'tablestore.attempt': number,
  });
  return ({ requestId, capacityUnits, error }) => {
    span.setAttributes({ 'tablestore.request_id': requestId, 'tablestore.capacity_units': capacityUnits });
    if (error) {
      span.setAttribute('error.type', (error as TablestoreError).code ?? 'Cancelled');
      span.setStatus({ code: SpanStatusCode.ERROR });
    }
    span.end();
  };
};
