// A deadline that only a fast disk meets.
const fs = require('node:fs/promises');

function within(ms, promise) {
  let timer;
  const deadline = new Promise((resolve, reject) => {
    timer = setTimeout(reject, ms, new Error('the health check timed out'));
  });
  return Promise.race([promise, deadline]).finally(() => clearTimeout(timer));
}

within(8, fs.access(__filename));
