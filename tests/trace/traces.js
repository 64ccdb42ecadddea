'use strict';
// Makes traces and checks what every trace must keep to. RONDO_TEST_NODE names the Node to trace.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');

const { rondo, tempDir } = require('../support/rondo');

const node = process.env.RONDO_TEST_NODE ?? process.execPath;
const directory = tempDir();
const PHASES = ['timers', 'pending', 'idle', 'prepare', 'poll', 'check', 'close'];
let files = 0;

function scratch(name, text) {
  const file = path.join(directory, name);
  if (text !== undefined) fs.writeFileSync(file, text);
  return file;
}

const trackOf = (event) => `${event.pid}/${event.tid}`;
const endOf = (event) => event.ts + event.dur;

function checkNesting(events) {
  const open = [];
  let now = 0;
  for (const event of events.filter(({ ph }) => ph === 'X' || ph === 'i')) {
    assert(event.ts >= now, 'events are in order');
    now = event.ts;
    if (event.ph !== 'X') continue;
    while (open.length > 0 && endOf(open.at(-1)) <= event.ts + 1e-4) open.pop();
    const outer = open.at(-1);
    if (outer) assert(endOf(event) <= endOf(outer) + 1e-4, 'an event ends within the outer one');
    if (event.cat === 'phase') assert(PHASES.includes(event.name));
    if (event.cat === 'wait' && event.dur > 0) assert.equal(outer?.name, 'poll');
    if (event.cat === 'callback' && event.dur > 0)
      assert.equal(outer?.name ?? 'main', event.args.phase, `${event.name} lies in its phase`);
    open.push(event);
  }
}

function checkReferences(events, sources) {
  const known = { callback: new Set(), schedule: new Set() };
  for (const { cat, args } of events.filter(({ ph }) => ph === 'X' || ph === 'i')) {
    for (const id of [args.parent, args.callback]) assert(!id || known.callback.has(id));
    assert(!args.schedule || known.schedule.has(args.schedule));
    assert(!known[cat]?.has(args.id), 'ids are unique');
    known[cat]?.add(args.id);
    for (const at of [args.at, args.projectAt]) assert(!at || at.replace(/:\d+$/, '') in sources, `${at} has a source`);
  }
  const arrows = (ph) => events.filter((event) => event.ph === ph).map((event) => event.id);
  const shown = events.filter(({ cat, args }) => cat === 'callback' && args.schedule && !args.internal);
  assert.deepEqual(arrows('s'), shown.map((event) => event.args.id));
  assert.deepEqual(arrows('f'), arrows('s'));
}

// Gives { about, events, callbacks, schedules }. A callback is its args, with `name`, `track` and
// the `output` that it wrote; `callbacks` has the program's own.
function load(file) {
  const { traceEvents: events, rondo: about } = JSON.parse(fs.readFileSync(file, 'utf8'));
  assert.equal(about.format, 1);
  for (const track of new Set(events.map(trackOf)))
    checkNesting(events.filter((event) => trackOf(event) === track));
  checkReferences(events, about.sources);

  const flat = (cat) =>
    events
      .filter((event) => event.cat === cat)
      .map((event) => ({ ...event.args, name: event.name, track: trackOf(event), output: '' }));
  const all = flat('callback');
  const byId = new Map(all.map((callback) => [callback.id, callback]));
  for (const { callback, text } of flat('output')) byId.get(callback).output += text;
  const callbacks = all.filter((callback) => !callback.internal);
  return { about, events, byId, callbacks, schedules: flat('schedule'), flat };
}

function trace(command, { flags = [], ...options } = {}) {
  const file = scratch(`trace-${++files}.json`);
  const ran = rondo(['trace', ...flags, '-o', file, '--', ...command], { cwd: directory, ...options });
  return { ...ran, file, ...load(file) };
}

function traceScript(source, { name = 'app.js', ...options } = {}) {
  scratch(name, source);
  return trace([node, name], options);
}

// "phase/queue name at" for each callback.
function story({ callbacks }) {
  return callbacks.map(({ phase, queue, name, at }) =>
    [queue ? `${phase}/${queue}` : phase, name, at].filter(Boolean).join(' '),
  );
}

module.exports = { directory, load, node, scratch, story, trace, traceScript };
