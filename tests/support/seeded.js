'use strict';

// Gives a function like Math.random, whose numbers follow from the seed: Marsaglia's xorshift.
// The first numbers of nearby seeds are alike, so they are dropped.
function seededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  for (let round = 0; round < 8; round++) next();
  return next;
}

module.exports = { seededRandom };
