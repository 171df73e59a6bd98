import { useState } from 'react';

/** The last value that there was. urql gives no data when the network fails, and the rows in view should stay. */
export function useKept<T>(value: T | null | undefined): T | undefined {
  const [kept, keep] = useState(value ?? undefined);
  if (value && value !== kept) keep(value);
  return value ?? kept;
}
