'use strict';
// Plain loopback delivers a packet within the sender's call, which flatters write batching. So a run
// can have a network namespace of its own, with its servers in it, whose loopback delays each packet.

const { spawnSync } = require('node:child_process');

// netem's default queue of 1,000 packets would drop some under load.
const SET_UP = `
  PATH=$PATH:/usr/sbin:/sbin
  ip link set lo up || exit 2
  tc qdisc add dev lo root netem delay "$BENCH_DELAY" limit 100000 && exec "$@"
  echo 'bench: --delay needs netem (sch_netem), which this kernel does not offer' >&2
  exit 2`;

const hasDelay = () => process.env.BENCH_DELAY !== undefined;

/**
 * Runs this command again in such a namespace, and takes its exit status.
 * @param {string} delay in each direction
 */
function rerunWithDelay(delay) {
  if (!/^\d+(\.\d+)?[um]s$/.test(delay)) throw new Error('--delay takes a time, such as 100us or 1ms');
  const rights = process.getuid?.() === 0 ? [] : ['--map-current-user', '--keep-caps'];
  const { error, status } = spawnSync('unshare', ['--net', ...rights, 'sh', '-c', SET_UP, 'sh', ...process.argv], {
    stdio: 'inherit',
    env: { ...process.env, BENCH_DELAY: delay },
  });
  if (error) throw error;
  process.exitCode = status ?? 2;
}

module.exports = { hasDelay, rerunWithDelay };
