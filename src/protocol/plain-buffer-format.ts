// The bytes of PlainBuffer, the service's row encoding. docs/protocol.md gives the grammar.
export const HEADER = 0x75;
export const HEADER_BYTES = 4;

export const TAG_KEY = 0x01;
export const TAG_ATTRIBUTES = 0x02;
export const TAG_CELL = 0x03;
export const TAG_NAME = 0x04;
export const TAG_VALUE = 0x05;
export const TAG_OPERATION = 0x06;
export const TAG_TIMESTAMP = 0x07;
export const TAG_DELETE_ROW = 0x08;
export const TAG_ROW_CHECKSUM = 0x09;
export const TAG_CELL_CHECKSUM = 0x0a;
export const TAG_EXTENSION = 0x0b;

export const TYPE_INTEGER = 0x00;
export const TYPE_DOUBLE = 0x01;
export const TYPE_BOOLEAN = 0x02;
export const TYPE_STRING = 0x03;
export const TYPE_BINARY = 0x07;
export const TYPE_INF_MIN = 0x09;
export const TYPE_INF_MAX = 0x0a;
export const TYPE_AUTO_INCREMENT = 0x0b;

export const TYPE_BYTES = {
  INTEGER: TYPE_INTEGER,
  DOUBLE: TYPE_DOUBLE,
  BOOLEAN: TYPE_BOOLEAN,
  STRING: TYPE_STRING,
  BINARY: TYPE_BINARY,
} as const;

export const OPERATION_BYTES = { DELETE_ALL_VERSIONS: 0x01, DELETE_ONE_VERSION: 0x03, INCREMENT: 0x04 } as const;
export type CellOperation = keyof typeof OPERATION_BYTES;
