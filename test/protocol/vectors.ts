// Reads the JSON notation of test/fixtures/vectors, which the recorded traffic uses too.
import { readFileSync } from 'node:fs';
import { camelCase } from 'change-case';
import { encodeFilter } from '../../src/protocol/filter.js';
import { encodeRows } from '../../src/protocol/plain-buffer.js';
import { AUTO_INCREMENT, INF_MAX, INF_MIN } from '../../src/protocol/values.js';

export const fromHex = (hex) => Buffer.from(hex, 'hex');

export function readVectors(name) {
  return JSON.parse(readFileSync(new URL(`../fixtures/vectors/${name}.json`, import.meta.url), 'utf8'));
}

const VALUES = {
  INTEGER: BigInt,
  DOUBLE: Number,
  BOOLEAN: (value) => value,
  STRING: (value) => value,
  BINARY: fromHex,
  INF_MIN: () => INF_MIN,
  INF_MAX: () => INF_MAX,
  AUTO_INCREMENT: () => AUTO_INCREMENT,
};

export const toValue = ({ type, value }) => (type === undefined ? undefined : VALUES[type](value));

const toCell = (cell) => ({
  name: cell.name,
  value: toValue(cell),
  timestamp: cell.timestamp === undefined ? undefined : BigInt(cell.timestamp),
  operation: cell.op === 'DELETE_ALL_VERSION' ? 'DELETE_ALL_VERSIONS' : cell.op,
});

export const toRow = ({ primaryKey, cells = [], kind, deleteMarker = false }) => ({
  key: primaryKey.map(toCell),
  cells: cells.map(toCell),
  deleted: deleteMarker || kind === 'delete',
});

/** Turns snake_case fields into camelCase ones, and passes each field that `convert` names through it. */
export function toMessage(json, convert) {
  if (Array.isArray(json)) return json.map((item) => toMessage(item, convert));
  if (typeof json !== 'object') return json;
  return Object.fromEntries(
    Object.entries(json).map(([field, value]) => [
      camelCase(field),
      convert[field] ? convert[field](value) : toMessage(value, convert),
    ]),
  );
}

export const toFilter = (json) => toMessage(json, { column_value: toValue });

const toKeyBytes = (primaryKey) => encodeRows([toRow({ primaryKey })]);

export const toGetRangeRequest = (json) =>
  toMessage(json, {
    inclusive_start_primary_key: toKeyBytes,
    exclusive_end_primary_key: toKeyBytes,
    filter: (filter) => encodeFilter(toFilter(filter)),
    token: fromHex,
    start_time: BigInt,
    end_time: BigInt,
    specific_time: BigInt,
  });
