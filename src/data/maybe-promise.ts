export type MaybePromise<T> = T | Promise<T>;

/** Like `then`, but a plain value is used at once, which saves a promise and an asynchronous step. */
export function whenReady<T, R>(value: MaybePromise<T>, use: (value: T) => MaybePromise<R>): MaybePromise<R> {
  return value instanceof Promise ? value.then(use) : use(value);
}

/** Like `Promise.all`, but a list of plain values is returned as it is. */
export function allReady<T>(values: MaybePromise<T>[]): MaybePromise<T[]> {
  return values.some((value) => value instanceof Promise) ? Promise.all(values) : (values as T[]);
}

/** Whether any of the verdicts is true. One that fails matters only if none of the others is true. */
export async function someTrue(verdicts: readonly MaybePromise<boolean>[]): Promise<boolean> {
  const settled = await Promise.allSettled(verdicts);
  if (settled.some((one) => one.status === 'fulfilled' && one.value)) return true;
  return (await Promise.all(verdicts)).includes(true);
}

/**
 * An iterator that can tell when `next` is worth calling. A pending `next` keeps promises in every iterator that wraps
 * it, which adds up to kilobytes for each idle subscriber. A reader that waits for `onReady` first keeps only one.
 */
export interface IdleIterator<T> extends AsyncIterator<T> {
  /** Calls `wake`, at once or later, when `next` may have a result. It can call `wake` more than once. */
  onReady?(wake: () => void): void;
}

/** Calls `wake` at once for an iterator that has no `onReady`. */
export function onReady(iterator: IdleIterator<unknown> | undefined, wake: () => void): void {
  if (iterator?.onReady) iterator.onReady(wake);
  else wake();
}
