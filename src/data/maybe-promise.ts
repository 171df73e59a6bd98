export type MaybePromise<T> = T | Promise<T>;

/** Like `then`, but a plain value is used at once, which saves a promise and an asynchronous step. */
export function whenReady<T, R>(value: MaybePromise<T>, use: (value: T) => MaybePromise<R>): MaybePromise<R> {
  return value instanceof Promise ? value.then(use) : use(value);
}
