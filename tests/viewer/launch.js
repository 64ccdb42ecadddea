'use strict';
// Starts the machine's own Chromium or Firefox. Both are kept from the network, to which they would
// otherwise go by themselves.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { chromium, firefox } = require('playwright-core');

/** @param {string[]} names */
function onPath(...names) {
  const found = (process.env.PATH ?? '')
    .split(path.delimiter)
    .flatMap((directory) => names.map((name) => path.join(directory, name)))
    .find((file) => fs.existsSync(file));
  assert.ok(found, `${names[0]} is not on PATH; \`make test\` installs it`);
  return found;
}

/** @param {string} name `chromium` or `firefox` */
function launch(name) {
  if (name === 'firefox') {
    const firefoxUserPrefs = {
      'network.dns.disabled': true,
      'network.proxy.type': 0,
      // Playwright waits for ever for a page that Back takes from memory.
      'browser.sessionhistory.max_total_viewers': 0,
    };
    return firefox.launch({ channel: 'moz-firefox', executablePath: onPath('firefox-esr', 'firefox'), firefoxUserPrefs });
  }
  assert.equal(name, 'chromium', 'the browser is chromium or firefox');
  const args = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((it) => `--disable-${it}`);
  return chromium.launch({ executablePath: onPath('chromium'), args });
}

module.exports = { launch };
