import type { ReactNode } from 'react';
import type { CombinedError } from 'urql';

export function Notice({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="notice" role="status">
      {children}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <Notice>
      <span className="spinner" /> Loading…
    </Notice>
  );
}

export function Failure({ error, onRetry }: { error: CombinedError; onRetry(): void }): ReactNode {
  return (
    <div className="notice failure" role="alert">
      {error.graphQLErrors[0]?.message ?? 'The gateway did not answer.'}
      <button type="button" onClick={() => onRetry()}>
        Try again
      </button>
    </div>
  );
}
