import protobuf from 'protobufjs/light.js';
import { descriptor, type Messages, searchDescriptor } from './messages.generated.js';
import { ProtocolError } from './values.js';

export type * from './messages.generated.js';

export const API_VERSION = '2015-12-31';

type OperationOf<Name> = Name extends `${string}InBatch${string}`
  ? never
  : Name extends `${infer O}Request`
    ? O
    : never;
export type Operation = OperationOf<keyof Messages>;
export type RequestOf<O extends Operation> = Messages[`${O}Request`];
export type ResponseOf<O extends Operation> = Messages[`${O}Response`];

const root = protobuf.Root.fromJSON({ nested: descriptor as protobuf.INamespace['nested'] });
const PLAIN_OBJECT: protobuf.IConversionOptions = { longs: BigInt, enums: String };

// The search messages are added when one of them is first needed, so that a program with no search never builds them.
const typeOf = (name: keyof Messages): protobuf.Type =>
  (root.get(name) ??
    root
      .addJSON(searchDescriptor() as Record<string, never>)
      .resolveAll()
      .get(name)) as protobuf.Type;

export const fieldsOf = (name: keyof Messages): readonly protobuf.Field[] => typeOf(name).fieldsArray;

export function encodeMessage<Name extends keyof Messages>(name: Name, message: Messages[Name]): Buffer {
  const type = typeOf(name);
  // Under Node, protobufjs writes into a Buffer.
  return type.encode(type.fromObject(message)).finish() as Buffer;
}

/** Absent fields, empty lists included, are left out. Unknown fields are skipped. Byte fields share memory with `bytes`. */
export function decodeMessage<Name extends keyof Messages>(name: Name, bytes: Buffer): Messages[Name] {
  const type = typeOf(name);
  try {
    return type.toObject(type.decode(bytes), PLAIN_OBJECT) as Messages[Name];
  } catch (cause) {
    throw new ProtocolError(`The bytes are not a valid ${name} message.`, { cause });
  }
}
