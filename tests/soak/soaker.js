'use strict';
// What the two Node programs of the soak share. They are the twins of those in C.

const below = (limit) => Math.floor(Math.random() * limit);

function soak({ churn, report, finish }) {
  const churning = setInterval(churn, 10);
  process.stdin.on('data', () => {
    globalThis.gc();
    console.log(JSON.stringify(report()));
  });
  process.stdin.on('end', () => {
    clearInterval(churning);
    finish();
  });
}

module.exports = { below, soak };
