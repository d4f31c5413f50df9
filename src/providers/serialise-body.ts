import { detach } from '../prompt/detach.js';
import { createRecentMap } from '../prompt/recent-map.js';
import type { Json } from './json-shape.js';

const sliceLength = 16_000;
const shortestSlice = 512;
const mostArguments = 10_000;

/**
 * Gives a `JSON.stringify` whose result comes in fragments that recur between requests. A message or a tool is
 * serialised once, and of a long text that changes only the changed slices are serialised again. `keep` turns each new
 * run of JSON into the form that the caller sends.
 *
 * @example Buffer.concat(createSerialiser((json) => Buffer.from(json))(body))
 */
export function createSerialiser<Fragment extends { length: number }>(
  keep: (json: string) => Fragment,
): (body: Json) => Fragment[] {
  const weigh = ({ length }: Fragment) => length + 100;
  const glues = createRecentMap<string, Fragment>(1e6, weigh);
  const slices = createRecentMap<string, { text: string; fragment: Fragment }>(8e6, ({ fragment }) => weigh(fragment));
  const first = new WeakMap<object, Fragment[]>();
  const following = new WeakMap<object, Fragment[]>();

  function ofValue(value: unknown, known = first): Fragment[] {
    const fragments = known.get(value as object) ?? serialise(value ?? null, known === first ? '' : ',');
    if (isObject(value)) known.set(value, fragments);
    return fragments;
  }

  /** Only built-ins touch the items that are known: k6 interprets all else, and histories are long. */
  function ofItems(items: unknown[]): Fragment[][] {
    const lists = (items as object[]).map(following.get, following);
    if (items.length > 0) lists[0] = ofValue(items[0]);
    for (let at = lists.indexOf(undefined); at !== -1; at = lists.indexOf(undefined, at)) {
      lists[at] = ofValue(items[at], following);
    }
    return lists as Fragment[][];
  }

  function serialise(value: unknown, lead = ''): Fragment[] {
    const long: (string | Joined)[] = [];
    const json = lead + JSON.stringify(value, (_, inner) => (isLong(inner) && long.push(inner) ? standIn : inner));
    if (long.length === 0) return [keep(json)];
    return json.split(standIn).flatMap((text, index) => [keep(text), ...partsOf(long[index]).flatMap(slicesOf)]);
  }

  /** Cut from the end, so that a change of length near the top, such as a timestamp's, moves no later cut. */
  function slicesOf(text: string): Fragment[] {
    const fragments: Fragment[] = [];
    for (let end = text.length; end > 0; ) {
      const start = end > 2 * sliceLength ? end - sliceLength : end > shortestSlice ? end >> 2 : 0;
      const slice = text.slice(start, end);
      // Hashing a whole slice would cost as much as serialising it.
      const key = `${slice.length} ${slice.slice(0, 40)}${slice.slice(-40)}`;
      let known = slices.get(key);
      if (known?.text !== slice) {
        known = { text: detach(slice), fragment: keep(JSON.stringify(slice).slice(1, -1)) };
        slices.set(detach(key), known);
      }
      fragments.push(known.fragment);
      end = start;
    }
    return fragments.reverse();
  }

  function glue(json: string): Fragment {
    const fragment = glues.get(json) ?? keep(json);
    glues.set(json, fragment);
    return fragment;
  }

  return (body) => {
    let lists: Fragment[][] = [];
    let pending = '{';
    let separator = '';
    for (const name of Object.keys(body)) {
      const value = body[name];
      if (value === undefined) continue;
      pending += `${separator}${JSON.stringify(name)}:`;
      separator = ',';
      if (!isObject(value) && !isLong(value)) {
        pending += JSON.stringify(value);
        continue;
      }
      const isList = Array.isArray(value);
      lists.push([glue(isList ? `${pending}[` : pending)]);
      lists = lists.concat(isList ? ofItems(value) : [ofValue(value)]);
      pending = isList ? ']' : '';
    }
    lists.push([glue(`${pending}}`)]);
    return flatten(lists);
  };
}

/** Stands in a body for `opening + text`, and keeps `opening` a fragment of its own. Only a serialiser can read it. */
export function joinText(opening: string, text: string): unknown {
  return new Joined([opening, text]);
}

class Joined {
  readonly parts: string[];

  constructor(parts: string[]) {
    this.parts = parts;
  }
}

/** `flat` is several times slower in V8. A call takes only so many arguments. */
function flatten<Item>(lists: Item[][]): Item[] {
  let items: Item[] = [];
  for (let start = 0; start < lists.length; start += mostArguments) {
    items = items.concat.apply(items, lists.slice(start, start + mostArguments));
  }
  return items;
}

function partsOf(text: string | Joined = ''): string[] {
  return text instanceof Joined ? text.parts : [text];
}

/** Holds a long text's place. No prompt can know it. */
const standIn = `long text ${Math.random()}`;

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

function isLong(value: unknown): value is string | Joined {
  return typeof value === 'string' ? value.length > sliceLength : value instanceof Joined;
}
