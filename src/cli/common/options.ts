import { InvalidArgumentError, Option } from 'commander';

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a whole number from 0 to 65535.');
}

export function portOption(): Option {
  const description = 'the port of the gateway; 0 picks a free one';
  return new Option('--port <port>', description).env('PORT').default(4000).argParser(parsePort);
}

export function configOption(): Option {
  return new Option('--config <file>', 'the config; by default tablestore-graphql.yaml, if there is one');
}
