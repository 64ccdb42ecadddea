'use strict';
// Finds outcomes that stock Node always gives, and rondo does not.
//
// A run gives many small facts: a step's status, a file's final size, which of two steps ended
// first. Overlapping operations race, so most differences mean nothing. A fact is a suspect while
// stock Node has given one value for it and rondo another. It is cleared for good as soon as stock
// Node gives a second value. It is a fault only if it outlasts all the rounds below, in two of
// which rondo must show it again.

const { generate, listing } = require('./generate');
const { runAll, stock } = require('./runner');

const FIRST_RUNS = 2;
const AGAIN = 'rondo';
const MUST_SHOW_AGAIN = 2;

// [setting, runs]. The cheap rounds that clear the most come first.
const EARLY_ROUNDS = [
  [stock.stalled, 4],
  [stock.stalled, 12],
  [AGAIN, 24],
  [stock.stalled, 48],
];
const LATE_ROUNDS = [
  [stock.oneCpu, 100],
  [stock.stalled, 200],
  [stock.plain, 100],
  [stock.loaded, 100],
  [AGAIN, 48],
  [stock.stalled, 900],
];

// A program that exits needs a process for each run, so it gets this share of the runs.
const EXIT_SHARE = 1 / 4;

// What is known of one program.
class Case {
  stockFacts; // Of the first run on stock Node.
  stockRuns = 0;
  racy = new Set(); // The facts for which stock Node has given a second value.
  suspects = new Map(); // From a fact to { value, setting, shown }: what rondo gave, where, how often.

  constructor(program) {
    this.program = program;
  }

  differences(facts) {
    const names = Object.keys({ ...this.stockFacts, ...facts });
    return names.filter((name) => facts[name] !== this.stockFacts[name] && !this.racy.has(name));
  }

  addStockRun(facts) {
    this.stockFacts ??= facts;
    this.stockRuns++;
    for (const name of this.differences(facts)) {
      this.racy.add(name);
      this.suspects.delete(name);
    }
  }

  addRondoRun(facts, setting) {
    for (const name of this.differences(facts))
      if (!this.suspects.has(name))
        this.suspects.set(name, { value: facts[name], setting, shown: 0 });
  }

  report() {
    const lines = [...this.suspects]
      .slice(0, 4)
      .map(
        ([name, { value, setting }]) =>
          `${name}: ${this.stockFacts[name] ?? 'none'} in all ${this.stockRuns} runs on stock Node, ` +
          `but ${value ?? 'none'} on ${setting.name}`,
      );
    return [`seed ${this.program.seed}`, ...lines, listing(this.program)].join('\n');
  }
}

async function runCases(node, setting, cases, times, onRun) {
  const caseOf = new Map(cases.map((each) => [each.program, each]));
  const run = (exits, count) => {
    const programs = [...caseOf.keys()].filter((program) => program.exits === exits);
    return runAll(node, setting, programs, count, (program, facts) =>
      onRun(caseOf.get(program), facts),
    );
  };
  await run(false, times);
  await run(true, Math.ceil(times * EXIT_SHARE));
}

// Clears the suspects that rondo does not show again, on the back end that showed them first.
async function showAgain(node, settings, cases, times) {
  for (const setting of settings) {
    const own = ({ suspects }) =>
      [...suspects].filter(([, suspect]) => suspect.setting === setting);
    const chosen = cases.filter((each) => own(each).length > 0);
    await runCases(node, setting, chosen, times, (each, facts) => {
      for (const [name, suspect] of own(each))
        if (facts[name] !== each.stockFacts[name]) suspect.shown++;
    });
    for (const each of chosen) {
      for (const [name, suspect] of own(each)) {
        if (suspect.shown < MUST_SHOW_AGAIN) each.suspects.delete(name);
        suspect.shown = 0;
      }
    }
  }
}

async function runRounds(node, settings, cases, rounds) {
  const suspected = () => cases.filter(({ suspects }) => suspects.size > 0);
  for (const [setting, times] of rounds) {
    if (setting === AGAIN) await showAgain(node, settings, suspected(), times);
    else
      await runCases(node, setting, suspected(), times, (each, facts) => each.addStockRun(facts));
  }
  return suspected();
}

const programsFrom = (firstSeed, count) =>
  Array.from({ length: count }, (_, index) => generate(firstSeed + index));

// Gives { facts, fault }: how many facts were compared, and a report of the first fault, if any.
// `candidates` are the settings to judge, such as runner.js's onRondo('epoll').
async function compare(node, candidates, programs) {
  const cases = programs.map((program) => new Case(program));
  await runCases(node, stock.plain, cases, FIRST_RUNS, (each, facts) => each.addStockRun(facts));
  for (const setting of candidates)
    await runCases(node, setting, cases, FIRST_RUNS, (each, facts) =>
      each.addRondoRun(facts, setting),
    );

  const facts = cases.reduce((sum, { stockFacts }) => sum + Object.keys(stockFacts).length, 0);
  for (const each of await runRounds(node, candidates, cases, EARLY_ROUNDS)) {
    const [faulty] = await runRounds(node, candidates, [each], LATE_ROUNDS);
    if (faulty) return { facts, fault: faulty.report() };
  }
  return { facts };
}

module.exports = { compare, programsFrom };
