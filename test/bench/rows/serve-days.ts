import { send, startServe } from '../drive-server.js';
import type { Row } from '../row.js';
import { requestsOf } from '../workload.js';

const days = 24;
const requestsPerHour = 400;

export const row: Row = {
  title: `memory over ${days} simulated days of new conversations, which may grow by half at most in the second half`,
  sizes: ['small'],
  async measure(cell) {
    const server = await startServe();
    const requests = requestsOf(cell);
    const peaks = Array(days).fill(0);
    const cpu = await server.cpuOf(async () => {
      for (let hour = 0; hour < days * 24; hour++) {
        await send(server.url, requests, requestsPerHour);
        await (await fetch(`${server.url}/_cachedrill/advance`, { method: 'POST', body: '{"seconds":3600}' })).text();
        const day = Math.floor(hour / 24);
        peaks[day] = Math.max(peaks[day], (await server.probe()).rss / 1e6);
      }
    });
    await server.stop();
    const note = `peak MB by day: ${peaks.map(Math.round).join(', ')}`;
    return { ours: cpu / (days * 24 * requestsPerHour), note, met: Math.max(...peaks) <= peaks[days / 2 - 1] * 1.5 };
  },
};
