export { loadSample } from './load-sample.js';
export { sampleConfig } from './sample-config.js';
