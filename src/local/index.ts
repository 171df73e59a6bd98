export type { AccessKey } from './http/authenticate.js';
export type { LocalCall } from './http/handler.js';
export { type LocalTablestore, type LocalTablestoreOptions, startLocalTablestore } from './start.js';
