export type { ConfigInput } from './catalog/config.js';
export type { ExtendTools } from './graph/extension.js';
export type { Authorize, GatewayContext } from './graph/request-state.js';
export { createGateway, type Gateway, type GatewayOptions } from './server/gateway.js';
