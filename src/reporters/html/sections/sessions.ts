import type { Report } from '../../../contract/report.js';
import { formatDuration } from '../../../input/duration.js';
import { formatCount } from '../../../input/number.js';
import { type Content, type Markup, markup } from '../../markup.js';
import { shorten } from '../../plain-text.js';
import { counted, formatMoney } from '../../wording/figures.js';
import { labelEvery } from '../charts/chart.js';
import { roundDuration } from '../charts/scale.js';
import { explorable, type Key, legend, percent, type Section, tip } from '../parts.js';
import { type Lane, lanesOf, mostPerLane } from '../traffic/lanes.js';
import { outcomeOf, outcomeTitles, outcomeWord } from '../traffic/outcome.js';
import type { PackedRows, ShownRow } from '../traffic/packed-rows.js';
import { sessionLink } from './findings.js';

/** Places are fractions of the width. `place` takes the time since a session's start, and the request's index. */
type Axis = { title: string; ticks: { at: number; label: string }[]; place(ms: number, index: number): number };

/** A timeline with a lane per session, each from its own start, so that gaps can be compared by eye. */
export function sessionSection({ totals }: Report, packed: PackedRows | undefined): Section | undefined {
  if (!packed?.length) return undefined;
  const lanes = lanesOf(packed);
  const axis = axisOf(lanes);
  const rules = axis.ticks.map(({ at, label }, index) => {
    const isOptional = index % 2 === 1 && axis.ticks.length > 4;
    return markup`<i style="left:${percent(at)}"><span class="tick ${isOptional && 'optional'}">${label}</span></i>`;
  });
  const body = markup`<figure class="card chart">
    <figcaption><h3>Requests in each session</h3>${legend(keysOf(lanes.flatMap(({ rows }) => rows)))}</figcaption>
    <div class="timeline"><div class="names">${lanes.map(({ session }) => sessionLink(session))}</div>
    <div class="lanes" ${explorable('Timeline of sessions')}>
    <div class="rules">${rules}</div>${lanes.map((lane) => laneElement(lane, axis))}</div></div>
    <p class="axis">${axis.title}</p></figure>`;
  return { id: 'sessions', title: 'Sessions', lead: describeChoice(lanes, totals.sessions), body };
}

/** In a log with no dates or timings no time passes, and only the order is left to show. */
function axisOf(lanes: Lane[]): Axis {
  const spanMs = Math.max(...lanes.flatMap(({ start, rows }) => rows.map((row) => endOf(row) - start)));
  if (spanMs <= 0) {
    const count = Math.max(...lanes.map(({ rows }) => rows.length));
    const place = (_: number, index: number) => (index + 0.5) / count;
    const labelled = [...Array(count).keys()].filter(labelEvery(count));
    const ticks = labelled.map((index) => ({ at: place(0, index), label: String(index + 1) }));
    return { title: 'Requests in order, since no time passes between them', ticks, place };
  }
  const stepMs = roundDuration(spanMs);
  const place = (ms: number) => ms / spanMs;
  const ticks = Array.from({ length: Math.floor(spanMs / stepMs) + 1 }, (_, index) => {
    return { at: place(index * stepMs), label: index === 0 ? '0' : formatDuration(index * stepMs) };
  });
  return { title: "Time since the session's first request", ticks, place };
}

function keysOf(rows: ShownRow[]): Key[] {
  const present = new Set<string>(rows.map(outcomeOf));
  const outcomes = Object.entries(outcomeTitles).filter(([name]) => present.has(name));
  return [
    ...outcomes.map(([name, title]) => ({ style: `shape ${name}`, title })),
    ...(rows.some(({ durationMs }) => durationMs) ? [{ style: 'stream', title: 'Streaming' }] : []),
    ...(present.has('expired') ? [{ style: 'gap too-long', title: 'Gap before an expiry' }] : []),
  ];
}

function describeChoice(lanes: Lane[], sessions: number): string | undefined {
  const some = `${lanes.length} of ${counted(sessions, 'session')}, among them the first to meet each cause.`;
  const isCut = lanes.some(({ rows }) => rows.length === mostPerLane);
  const sentences = [lanes.length < sessions && some, isCut && `Each shows at most ${mostPerLane} requests.`];
  return sentences.filter(Boolean).join(' ') || undefined;
}

function laneElement({ start, rows }: Lane, { place }: Axis): Markup {
  const requests = rows.map((row, index) => {
    const previous = rows[index - 1];
    const idleSince = previous ? endOf(previous) : row.time;
    const at = place(row.time - start, index);
    const gapStyle = row.cause === 'expired' ? 'gap too-long' : 'gap';
    return [
      previous && stretch(gapStyle, place(idleSince - start, index - 1), at),
      stretch('stream', at, place(endOf(row) - start, index)),
      markup`<i class="shape ${outcomeOf(row)}" style="left:${percent(at)}" ${tipOf(row, row.time - idleSince)}></i>`,
    ];
  });
  return markup`<div class="lane" data-lane>${requests}</div>`;
}

function stretch(style: string, from: number, to: number): Content {
  return to > from && markup`<i class="${style}" style="left:${percent(from)};width:${percent(to - from)}"></i>`;
}

function tipOf(row: ShownRow, idleMs: number): Markup {
  const { session, turn, input, read, lost, cost, durationMs } = row;
  return tip([
    `${shorten(session, 40)}, turn ${turn}: ${outcomeWord(row)}`,
    input !== null && read !== null && `Read ${formatCount(read)} of ${counted(input, 'token')}`,
    lost ? `Lost ${counted(lost, 'token')}` : false,
    cost ? `Cost ${formatMoney(cost)}` : false,
    idleMs > 0 && `After a gap of ${formatDuration(idleMs)}`,
    durationMs !== null && `Took ${formatDuration(durationMs)}`,
  ]);
}

function endOf({ time, durationMs }: ShownRow): number {
  return time + (durationMs ?? 0);
}
