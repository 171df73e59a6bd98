import type { Random } from './random.js';
import type { SampleTable } from './sample-table.js';
import { COMPRESSOR_FAILURE, COMPRESSOR_REPAIR, DAY_MS, HOUR_MS, LAST_MOMENT, MINUTE_MS } from './sample-table.js';

const STEP_MS = 30 * MINUTE_MS;
const READING_COUNT = (7 * DAY_MS) / STEP_MS;
const WARMEST_HOUR_UTC = 7;

const DEVICES = [
  { id: 'd1', name: 'Cold room', location: 'Warehouse, green tea store', celsius: 5, swing: 0.8, humidity: 45 },
  { id: 'd2', name: 'Pu-erh cellar', location: 'Warehouse, basement', celsius: 22, swing: 0.6, humidity: 66 },
  { id: 'd3', name: 'Packing floor', location: 'Warehouse, ground floor', celsius: 25, swing: 2.5, humidity: 55 },
  { id: 'd4', name: 'Loading dock', location: 'Outdoors, north gate', celsius: 28, swing: 5, humidity: 72 },
];
const COLD_ROOM = DEVICES[0];

interface Reading {
  time: number;
  temperature: number;
  humidity: number;
}

/** The same week of readings in two shapes: as versions of a device's cells, and as rows keyed by time. */
export function deviceTables(random: Random): SampleTable[] {
  const series = DEVICES.map((device) => ({ device, readings: readingsOf(device, random) }));
  return [
    {
      name: 'devices',
      rows: series.map(({ device, readings }) => {
        const installedAt = (readings[0] as Reading).time;
        return {
          key: { device_id: device.id },
          columns: {
            name: [{ value: device.name, timestamp: installedAt }],
            location: [{ value: device.location, timestamp: installedAt }],
            firmware: [
              { value: '2.3.1', timestamp: installedAt },
              { value: '2.4.0', timestamp: COMPRESSOR_REPAIR + DAY_MS },
            ],
            temperature: readings.map(({ time, temperature }) => ({ value: temperature, timestamp: time })),
            humidity: readings.map(({ time, humidity }) => ({ value: humidity, timestamp: time })),
          },
        };
      }),
    },
    {
      name: 'readings',
      rows: series.flatMap(({ device, readings }) =>
        readings.map(({ time, temperature, humidity }) => ({
          key: { device_id: device.id, read_at: BigInt(time) },
          columns: { temperature, humidity, alarm: temperature > device.celsius + device.swing + 3 },
        })),
      ),
    },
  ];
}

function readingsOf(device: (typeof DEVICES)[number], random: Random): Reading[] {
  const toTenths = (value: number): number => Math.round(value * 10) / 10;
  let drift = 0;
  return Array.from({ length: READING_COUNT }, (_, at) => {
    const time = LAST_MOMENT - (READING_COUNT - at) * STEP_MS;
    drift = 0.9 * drift + 0.4 * (random.next() - 0.5);
    const weather = Math.cos((2 * Math.PI * (time - WARMEST_HOUR_UTC * HOUR_MS)) / DAY_MS) + drift;
    const outage = device === COLD_ROOM ? warmthOfOutage(time) : 0;
    return {
      time,
      temperature: toTenths(device.celsius + device.swing * weather + outage),
      humidity: toTenths(device.humidity - 2 * device.swing * weather + outage + random.next()),
    };
  });
}

function warmthOfOutage(time: number): number {
  if (time < COMPRESSOR_FAILURE) return 0;
  const gained = 12 * (1 - Math.exp((COMPRESSOR_FAILURE - Math.min(time, COMPRESSOR_REPAIR)) / (3 * HOUR_MS)));
  return gained * Math.exp(Math.min(0, COMPRESSOR_REPAIR - time) / (2 * HOUR_MS));
}
