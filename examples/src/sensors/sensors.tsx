import { type ReactNode, useState } from 'react';
import { useQuery } from 'urql';
import { graphql } from '../generated/index.js';
import { Choice } from '../ui/choice.js';
import { SHOP_OFFSET } from '../ui/format.js';
import { Failure, Loading, Notice } from '../ui/notices.js';
import { Chart } from './chart.js';

const VERSIONS = graphql(`
  query Versions($deviceId: String!, $column: String!, $timeRange: TimeRange) {
    devicesByKey(deviceId: $deviceId, timeRange: $timeRange) {
      id
      cells(columns: [$column], maxVersions: 1000) { value timestamp }
    }
  }
`);

const DEVICES = graphql(`
  query Devices {
    devices { nodes { id deviceId name } }
  }
`);

const COLUMNS = [
  ['temperature', 'Temperature'],
  ['humidity', 'Humidity'],
] as const;
const UNITS = { temperature: '°C', humidity: '%' };
const PERIODS = [
  [{ start: '2025-06-24T08:00', end: '2025-07-01T08:00' }, 'Whole week'],
  [{ start: '2025-06-27T04:00', end: '2025-06-28T00:00' }, 'Compressor failure'],
  [{ start: '2025-06-30T08:00', end: '2025-07-01T08:00' }, 'Last day'],
] as const;

/** An emptied field leaves that end of the range open. */
const timeOf = (local: string): string | undefined => (local ? `${local}:00${SHOP_OFFSET}` : undefined);

export function Sensors(): ReactNode {
  const [deviceId, setDeviceId] = useState('d1');
  const [column, setColumn] = useState<keyof typeof UNITS>('temperature');
  const [period, setPeriod] = useState<{ start: string; end: string }>(PERIODS[0][0]);
  const timeRange = { start: timeOf(period.start), end: timeOf(period.end) };
  const [{ data, fetching, error }, retry] = useQuery({ query: VERSIONS, variables: { deviceId, column, timeRange } });
  const [list, retryList] = useQuery({ query: DEVICES });
  const devices = list.data?.devices?.nodes.map((device) => [device.deviceId, device.name ?? device.deviceId] as const);

  function content(): ReactNode {
    if (fetching) return <Loading />;
    if (list.error) return <Failure error={list.error} onRetry={retryList} />;
    if (error) return <Failure error={error} onRetry={retry} />;
    const cells = data?.devicesByKey?.cells ?? [];
    if (cells.length === 0) return <Notice>The cell has no version in this time range.</Notice>;
    const points = cells.map(({ timestamp, value }) => ({ time: Number(timestamp), value: Number(value) }));
    return <Chart points={points.reverse()} unit={UNITS[column]} />;
  }

  return (
    <section className="card sensors">
      <div className="toolbar">
        {devices && <Choice label="Device" options={devices} value={deviceId} onChange={setDeviceId} />}
        <Choice label="Column" options={COLUMNS} value={column} onChange={setColumn} />
      </div>
      <div className="toolbar">
        <Choice label="Period" options={PERIODS} value={period} onChange={setPeriod} />
        <div className="bounds">
          {(['start', 'end'] as const).map((bound) => (
            <input
              key={bound}
              type="datetime-local"
              aria-label={`Range ${bound}`}
              value={period[bound]}
              onChange={(event) => setPeriod({ ...period, [bound]: event.target.value })}
            />
          ))}
        </div>
      </div>
      {content()}
    </section>
  );
}
