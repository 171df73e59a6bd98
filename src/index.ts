export type { ConfigInput } from './config/config.js';
export type { Authorize } from './data/authorize.js';
export type { GatewayContext } from './graph/run/execution.js';
export type { ExtendTools } from './graph/schema/extension.js';
export { createGateway, type Gateway, type GatewayOptions } from './server/gateway.js';
export type { Authenticate } from './server/http/callers.js';
export type { GatewayModule } from './server/module.js';
export { type ApplyOptions, apply, type PlanOptions, plan } from './server/tables/library.js';
export type { Plan } from './server/tables/plan.js';
