'use strict';
// A slow turn, a late timer, and a millisecond that ends between two reads.
const first = Date.now();
console.log(Date.now() > first ? 'tick' : 'same');
setTimeout(() => console.log('timer'), 2);
setImmediate(() => console.log('immediate'));
setTimeout(() => console.log(Date.now() - first > 34 ? 'late' : 'in time'), 30);
