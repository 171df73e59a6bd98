/** Bytes that are not what the wire format allows. The message never quotes a cell's value. */
export class ProtocolError extends Error {
  override readonly name: string = 'ProtocolError';
}
