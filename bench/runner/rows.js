'use strict';
// Every row of the benchmark, with its size and its goal.

const { onBothBackends } = require('./contenders');

/**
 * What each of rondo's contenders should reach.
 * @typedef {object} Goal
 * @property {number} [ratio] at least this many times better than the baseline
 * @property {number} [extra] at most this much more than the baseline
 * @property {number} [limit] at most this figure
 */

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} workload its name in the programs under contenders/
 * @property {string[]} contenders the first is the baseline
 * @property {number} count operations at scale 1; seconds for the `http` load, ms for `idle`
 * @property {number} [width] operations in flight, connections, or timers to restart
 * @property {number} [pace] milliseconds between operations
 * @property {'echo' | 'accept' | 'bulk' | 'idle' | 'http' | 'websocket' | 'stamps' | 'launch'} [load] bench-load's part
 * @property {number} [timeout] the seconds after which a run counts as hung, if not 30
 * @property {boolean} [databases] it needs Redis or Postgres
 * @property {'one-cpu' | 'taking-turns' | 'busy' | 'together'} [placement] `together`: the contenders of a
 * round run at once, on one CPU
 * @property {import('./measure').Metric} [metric] `cpu` if absent
 * @property {number} [growth] the figure is the total at this many times the size, over the total
 * @property {Goal} [goal]
 */

const LAYER = onBothBackends('layer');
const API = onBothBackends('api');
const LIBUV = ['libuv', ...LAYER, ...API];
const ALL = [...LIBUV, 'libev', 'libevent'];
const NODE = ['node', ...onBothBackends('node')];

const NO_WORSE = { ratio: 0.97 };

/** @type {(name: string, count: number, ratio: number, more?: Partial<Row>) => Row} */
const inC = (name, count, ratio, more) => ({
  name,
  workload: name,
  contenders: ALL,
  count,
  goal: { ratio },
  ...more,
});

/** @type {(name: string, workload: string, count: number, more?: Partial<Row>) => Row} */
const inNode = (name, workload, count, more) => ({
  name,
  workload,
  contenders: NODE,
  count,
  metric: 'elapsed',
  ...more,
});

const WORK = { workload: 'work', contenders: LIBUV };
const READ = { workload: 'readfile', contenders: LIBUV };
const ECHO = /** @type {const} */ ({ workload: 'echo', load: 'echo' });
const TURNS = /** @type {const} */ ({ placement: 'taking-turns' });
const WRK = /** @type {const} */ ({ load: 'http', width: 100 });

const core = [
  inC('timers-start-fire', 1e6, 8),
  inC('timers-rearm', 5e6, 5, { width: 1e5 }),
  inC('turn', 1e6, 5),
  inC('async-pingpong', 1e4, 10, { workload: 'pingpong' }),
  inC('work', 4e5, 4, { ...WORK, width: 64 }),
  inC('work-serial', 2e4, 8, WORK),
  inC('fs-readfile', 5e3, 4, READ),
  inC('fs-readfile-64', 3e4, 1.5, { ...READ, width: 64 }),
  inC('echo-100', 2.5e4, 0.97, { ...ECHO, ...TURNS, width: 100 }),
  inC('echo-1000', 2e4, 0.97, { ...ECHO, ...TURNS, width: 1000 }),
  inC('accept', 8e3, 0.97, { load: 'accept', ...TURNS, width: 64 }),
  inC('bulk', 1.2e4, 0.97, { load: 'bulk' }),
];

/**
 * The gain over libuv follows what a wake-up costs, so the goals for one call at a time are set
 * against the synchronous call.
 * @param {string} node the contender without rondo
 */
function fileRows(node) {
  const contenders = [node, ...onBothBackends(node)];
  const againstSync = /** @type {const} */ ({ metric: 'times', goal: { limit: 2 } });
  return [
    inNode(`${node}-stat`, 'stat', 1e4, { contenders }),
    inNode(`${node}-stat-vs-sync`, 'stat', 1e4, { contenders, ...againstSync }),
    inNode(`${node}-readfile`, 'readfile', 4e3, { contenders }),
    inNode(`${node}-readfile-vs-sync`, 'readfile', 4e3, { contenders, ...againstSync }),
    inNode(`${node}-readfile-64`, 'readfile', 1.5e4, { contenders, width: 64, goal: { ratio: 1.5 } }),
  ];
}

const node = [
  ...fileRows('node'),
  ...fileRows('node26'),
  inNode('node-immediates', 'immediates', 3e5, { goal: { ratio: 1.25 } }),
  // The client takes half of the elapsed time here, so the server's CPU time is its throughput.
  inNode('node-echo', 'echo', 4e4, {
    ...ECHO,
    ...TURNS,
    width: 100,
    metric: 'cpu',
    goal: NO_WORSE,
  }),
  inNode('node-http', 'http', 2, { ...WRK, goal: NO_WORSE }),
];

const staticFiles = inNode('static-files', 'static-files', 2, WRK);
const real = [
  staticFiles,
  inNode('tree-walk', 'walk', 1e4),
  inNode('npm-install', 'npm-install', 15),
  inNode('spawn', 'spawn', 120, { width: 4 }),
];

const SERVED = /** @type {const} */ ({ load: 'http', width: 64, goal: NO_WORSE });
const QUERIES = { databases: true, width: 64, goal: NO_WORSE };
const fastifyRedis = inNode('fastify-redis', 'fastify-redis', 1, {
  ...SERVED,
  databases: true,
  goal: { ratio: 1.4 },
});
const network = [
  inNode('redis-64', 'redis', 1.2e5, { ...QUERIES, goal: { ratio: 1.6 } }),
  inNode('redis-1', 'redis', 1e4, { ...QUERIES, width: 1 }),
  inNode('ws-burst', 'ws-burst', 4e3, { load: 'websocket', width: 20, goal: { ratio: 1.6 } }),
  fastifyRedis,
  inNode('http-hello', 'http', 1, SERVED),
  inNode('pg-pool', 'pg-pool', 8e3, QUERIES),
  inNode('undici-proxy', 'undici-proxy', 1, SERVED),
  inNode('https-hello', 'https', 1, SERVED),
  inNode('streamed-response', 'streamed-response', 1, SERVED),
];

const services = [...network, inNode('spawn-from-1gb', 'spawn-from-1gb', 20, { goal: { ratio: 10 } })];

/** @type {Row[]} */
const tails = network.map((row) => ({ ...row, name: `p99-${row.name}`, metric: 'p99', goal: NO_WORSE }));

/**
 * Throughput is too noisy to show a loss of 3%. This can.
 * @type {Row[]}
 */
const sideBySide = network
  .filter((row) => row.load === 'http' && row !== fastifyRedis)
  .map((row) => ({ ...row, name: `cpu-${row.name}`, count: 2, placement: 'together', metric: 'cpu' }));

const HELD = /** @type {const} */ ({ load: 'stamps', width: 20 });
const PIECES = { workload: 'echo-in-pieces', contenders: NODE };

/**
 * What write batching must not cost.
 * @type {Row[]}
 */
const batching = [
  inNode('held-p99', 'held-up', 200, { ...HELD, metric: 'p99', goal: { limit: 1e6 } }),
  inNode('held-slowest', 'held-up', 200, { ...HELD, metric: 'slowest', goal: { limit: 5e6 } }),
  { name: 'idle-after-bursts', ...PIECES, load: 'idle', count: 500, width: 10, metric: 'wakeups', goal: { limit: 0 } },
  { name: 'light-bursts', ...PIECES, load: 'echo', count: 500, pace: 1, goal: { ratio: 1 / 1.1 } },
];

/** @type {Row[]} */
const squeezedServices = /** @type {const} */ (['one-cpu', 'busy']).flatMap((placement) =>
  network.map((row) => ({ ...row, name: `${row.name}-${placement}`, placement, goal: NO_WORSE })),
);

const besideBun = network.slice(0, 5).map((row) => ({
  ...row,
  name: `bun-${row.name}`,
  contenders: ['node', 'node-epoll', 'bun'],
  goal: undefined,
}));

const C_SERVERS = [...onBothBackends('one-loop'), ...onBothBackends('per-core')];
const http = [inNode('c-http', 'http', 1, { ...WRK, contenders: ['node', ...C_SERVERS] })];

/** @type {Row} */
const IDLE = { name: '', workload: 'idle', contenders: LIBUV, load: 'idle', count: 500, width: 10 };
const LIGHT = { contenders: LIBUV, pace: 1, goal: { ratio: 1 / 1.1 } };
const TAIL = /** @type {const} */ ({ metric: 'p99', goal: NO_WORSE });
const START = /** @type {const} */ ({ load: 'launch', metric: 'elapsed', goal: { extra: 1e6 } });
const MEMORY = { metric: /** @type {const} */ ('bytes'), contenders: ['libuv', ...API] };
const AGAINST_BLIND = { contenders: ['blind', 'api-uring'], goal: NO_WORSE };
const AGAINST_NODE = { contenders: ['node', ...API] };

/** @type {Row[]} */
const cost = [
  { ...IDLE, name: 'idle-cpu', goal: { limit: 0 } },
  { ...IDLE, name: 'idle-wakeups', metric: 'wakeups', goal: { limit: 0 } },
  { name: 'light-echo', ...ECHO, ...LIGHT, count: 200 },
  { name: 'light-readfile', ...READ, ...LIGHT, count: 200 },
  { name: 'light-work', ...WORK, ...LIGHT, count: 200 },
  { name: 'p99-echo', ...ECHO, ...TAIL, contenders: LIBUV, count: 3e4, width: 100 },
  { ...staticFiles, name: 'p99-static-files', ...TAIL },
  { name: 'start-up', workload: 'turn', contenders: ['libuv', ...LAYER], ...START, count: 30 },
  inNode('start-up-node', 'immediates', 10, START),
  {
    name: 'timer-memory',
    workload: 'timers-start-fire',
    ...MEMORY,
    count: 2e5,
    goal: { limit: 80 },
  },
  { name: 'connection-memory', ...ECHO, ...MEMORY, count: 4000, width: 4000, goal: { limit: 256 } },
  inC('tick', 3e6, 5, { workload: 'ticks', ...AGAINST_NODE }),
  inC('promise-step', 3e6, 1, { workload: 'promises', ...AGAINST_NODE }),
];

/** @type {Row[]} */
const tools = [
  { name: 'trace-off-turn', workload: 'turn', ...AGAINST_BLIND, count: 5e6 },
  { name: 'trace-off-echo', ...ECHO, ...TURNS, ...AGAINST_BLIND, count: 5e4, width: 100 },
  ...['http', 'http-await', 'static-files'].map((workload) =>
    inNode(`trace-${workload}`, workload, 4, {
      ...WRK,
      contenders: ['node', ...onBothBackends('trace')],
      goal: { ratio: 1 / 2 },
    }),
  ),
  inNode('trace-listeners', 'listeners', 1e4, {
    contenders: onBothBackends('trace'),
    metric: 'cpu',
    growth: 10,
    goal: { limit: 15 },
  }),
  ...['fastify', 'fastify-redis'].flatMap((workload) =>
    ['uring', 'epoll'].map((backend) =>
      inNode(`recorder-${workload}-${backend}`, workload, 3, {
        ...SERVED,
        contenders: ['node', 'twin', 'recorder'].map((kind) => `${kind}-${backend}`),
        databases: workload !== 'fastify',
        placement: 'together',
        metric: 'cpu',
      }),
    ),
  ),
  inNode('explore-runs', 'short-test', 2, {
    load: 'launch',
    contenders: ['eight-nodes', ...onBothBackends('explore')],
    goal: { ratio: 1 / 1.2 },
  }),
  // A run under a schedule keeps to epoll.
  ...['vitest', 'jest', 'node-test'].map((runner) =>
    inNode(`explore-booking-${runner}`, runner, 1, {
      contenders: ['suite', 'gate-epoll'],
      databases: true,
      timeout: 600,
      goal: { ratio: 1 / 20 },
    }),
  ),
  inNode('hour-of-timers', 'hour', 1, {
    load: 'launch',
    contenders: onBothBackends('virtual'),
    goal: { limit: 1e9 },
  }),
];

/** @type {Row[]} */
const growth = [
  { name: 'timers', workload: 'timers-start-fire', contenders: [...API, ...LAYER], count: 5e4 },
  { name: 'connections', ...ECHO, ...TURNS, contenders: API, count: 4000, width: 500 },
  { name: 'ticks', workload: 'ticks', contenders: API, count: 2e5, width: Infinity },
].flatMap((row) =>
  /** @type {const} */ (['cpu', 'bytes']).map((metric) => ({
    ...row,
    name: `growth-${row.name}-${metric === 'cpu' ? 'time' : 'memory'}`,
    metric,
    growth: 10,
    goal: { limit: 15 },
  })),
);

/** @type {(placement: 'one-cpu' | 'busy') => Row[]} */
const squeezed = (placement) =>
  core.map((row) => ({
    ...row,
    name: `${placement}-${row.name}`,
    contenders: LIBUV,
    count: row.count / 8,
    placement,
    metric: 'elapsed',
    goal: NO_WORSE,
  }));

/**
 * `charted` is a group's title in the chart, if it is to be there.
 * @type {Record<string, { rows: Row[], charted?: string }>}
 */
const groups = {
  services: { rows: services, charted: 'Services' },
  tails: { rows: tails },
  'side-by-side': { rows: sideBySide },
  batching: { rows: batching },
  'squeezed-services': { rows: squeezedServices },
  bun: { rows: besideBun },
  real: { rows: real, charted: 'Other whole programs' },
  node: { rows: node },
  core: { rows: core },
  http: { rows: http },
  cost: { rows: cost },
  growth: { rows: growth },
  'one-cpu': { rows: squeezed('one-cpu') },
  busy: { rows: squeezed('busy') },
  tools: { rows: tools },
};

module.exports = { NO_WORSE, groups };
