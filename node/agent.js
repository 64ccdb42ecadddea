'use strict';
// What `node --require` loads, in every process and worker. It starts the features that RONDO_AGENT
// lists: each is the folder of that name, whose index.js exports `start(addon)`.

const path = require('node:path');

/** The native part; undefined where Node is not on rondo, may load no addon, or has the agent already. */
function loadAddon() {
  try {
    const addon = require(path.join(__dirname, 'addon.node'));
    return addon.attached ? addon : undefined;
  } catch (error) {
    const reason = /** @type {Error} */ (error).message;
    require('node:fs').writeSync(2, `rondo: JavaScript goes unseen in this process: ${reason}\n`);
    return undefined;
  }
}

const features = new Set(process.env.RONDO_AGENT?.split(',').filter(Boolean));
const addon = features.size > 0 && loadAddon();
if (addon) {
  require('./shared/source_maps.js').start(addon);
  for (const feature of features) require(`./${feature}/index.js`).start(addon);
}

// The program is not to find us among its own modules.
for (const file of Object.keys(require.cache))
  if (file.startsWith(`${__dirname}/`)) delete require.cache[file];
