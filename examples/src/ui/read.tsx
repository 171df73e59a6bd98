import { createContext, type ReactNode, use, useCallback, useEffect, useState } from 'react';
import { type AnyVariables, type CombinedError, type TypedDocumentNode, type UseQueryArgs, useQuery } from 'urql';
import { Failure } from './notices.js';

interface FailedRead {
  error: CombinedError;
  retry(): void;
}

// The gateway would refuse the same request again, so these errors get no button.
const REFUSALS: unknown[] = ['UNAUTHENTICATED', 'FORBIDDEN', 'BAD_USER_INPUT'];
const mayPass = ({ error }: FailedRead): boolean => !REFUSALS.includes(error.graphQLErrors[0]?.extensions.code);

const ChangeFailures = createContext<(change: (failures: FailedRead[]) => FailedRead[]) => void>(() => undefined);

/** One banner above the view for all its failed reads, and one button that tries them all again. */
export function FailedReads({ children }: { children: ReactNode }): ReactNode {
  const [failures, change] = useState<FailedRead[]>([]);
  function retryAll(): void {
    for (const { retry } of failures) retry();
  }
  return (
    <ChangeFailures value={change}>
      <Failure error={failures[0]?.error}>
        {failures.some(mayPass) && (
          <button type="button" onClick={retryAll}>
            Try again
          </button>
        )}
      </Failure>
      {children}
    </ChangeFailures>
  );
}

/** `useQuery`, with its error in the banner. An answer in which only some fields failed has both data and an error. */
export function useRead<Data, Variables extends AnyVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables: Variables,
  options?: Pick<UseQueryArgs, 'pause' | 'requestPolicy'>,
): { data: Data | undefined; isLoading: boolean; readAgain(): void } {
  const [{ data, error, fetching, stale }, execute] = useQuery<Data, AnyVariables>({ query, variables, ...options });
  const readAgain = useCallback(() => execute({ requestPolicy: 'network-only' }), [execute]);
  const change = use(ChangeFailures);
  useEffect(() => {
    if (!error || fetching) return;
    const failure = { error, retry: readAgain };
    change((failures) => [...failures, failure]);
    return () => change((failures) => failures.filter((other) => other !== failure));
  }, [error, fetching, readAgain, change]);
  return { data, isLoading: fetching || stale, readAgain };
}
