// Writes the JSON Schema that editors check tablestore-graphql.yaml against.
import { writeFileSync } from 'node:fs';
import { configJsonSchema } from '../src/config/config.js';

writeFileSync('schema/config.schema.json', `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
