import { setFlagsFromString } from 'node:v8';

/**
 * Has garbage collected once the heap has grown by half. V8 would let it grow fourfold, which is gigabytes for a trace,
 * whose sessions nearly all overlap and so are all held at once.
 */
export function limitHeapGrowth(): void {
  setFlagsFromString('--heap-growing-percent=50');
}
