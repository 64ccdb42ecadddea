'use strict';
// The man page, the completions and the manual, against --help.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, it } = require('node:test');

const { buildDir, rondo, sourceDir } = require('../support/rondo');
const { makeProject, plainOnly, succeed } = require('./outside');

const made = path.join(buildDir, 'packaging');
const unique = (words) => [...new Set(words)].sort();
const found = (text, pattern) => unique([...text.matchAll(pattern)].map((match) => match[1]));
const helpOf = (name) => rondo([name, '--help']).stdout;
const optionsOf = (name) => found(helpOf(name), /^ {2}(?:-\w, )?(--[a-z-]+)/gm);
const subcommands = found(rondo(['--help']).stdout, /^ {2}rondo ([a-z]+)/gm);

// Each gives the words that its shell offers at the end of each of the lines.
const shells = {
  bash: (lines, cwd) => succeed('bash', [`${__dirname}/complete.bash`, made, ...lines], { cwd }),
  zsh: (lines, cwd) => succeed('zsh', ['-f', `${__dirname}/complete.zsh`, made, ...lines], { cwd }),
  fish(lines, cwd) {
    const script = 'source $argv[1]; for line in $argv[2..]; echo (complete -C $line | cut -f1); end';
    const env = { XDG_DATA_HOME: cwd, XDG_CONFIG_HOME: cwd };
    return succeed('fish', ['--no-config', '-c', script, `${made}/rondo.fish`, ...lines], { cwd, env });
  },
};

describe('what is said of the options', plainOnly, () => {
  it('--help lists each option of its usage line', () => {
    assert.ok(subcommands.includes('run'));
    for (const name of subcommands) {
      const inUsage = found(helpOf(name).split('\n\n')[0], /(--[a-z][a-z-]*)/g);
      assert.deepEqual(unique([...optionsOf(name), ...inUsage]), optionsOf(name));
    }
  });

  it('the man page is well formed, and has every word of each --help', () => {
    const lint = ['-T', 'lint', '-W', 'error', `${made}/rondo.1`];
    assert.equal(succeed('mandoc', lint), '');
    // eslint-disable-next-line no-control-regex
    const squeezed = (text) => text.replace(/.\x08|\s/g, '');
    const page = squeezed(succeed('mandoc', ['-T', 'utf8', `${made}/rondo.1`]));
    for (const paragraph of subcommands.flatMap((name) => helpOf(name).split('\n\n'))) {
      assert.ok(page.includes(squeezed(paragraph.replace('usage:', ''))), paragraph);
    }
  });

  it('docs/command.md has the options of --help, and no others', () => {
    const page = fs.readFileSync(path.join(sourceDir, 'docs/command.md'), 'utf8');
    const synopsis = page.split('```')[1].split(/^rondo /m);
    for (const name of subcommands) {
      const lines = synopsis.filter((each) => each.startsWith(`${name} `)).join('');
      const withoutLetters = (text) => text.replace(/(?<=[[ ])-o\b/g, '--output');
      assert.deepEqual(found(withoutLetters(lines), /(--[a-z][a-z-]*)/g), optionsOf(name), name);
    }
  });

  for (const [shell, complete] of Object.entries(shells)) {
    it(`${shell} completes subcommands, options, values, and the command to run`, () => {
      const expected = {
        'rondo ': subcommands,
        'rondo --v': ['--version'],
        'rondo run --backend ': ['epoll', 'uring'],
        'rondo run --backend=e': ['epoll'],
        'rondo explore --by ': ['exit', 'output'],
        'rondo explore --runs ': [],
        'rondo explore --runs 5 --json sha256s': ['sha256sum'],
        'rondo trace --from pack': ['package.json'],
        'rondo trace -o pack': ['package.json'],
        'rondo trace --max-size ': [],
        'rondo run -- sha256s': ['sha256sum'],
        'rondo run --backend epoll sha256s': ['sha256sum'],
        'rondo run --backend=epoll -- sha256s': ['sha256sum'],
        'rondo run -- cat rac': ['race.js'],
        'rondo run cat --back': [],
        'rondo info sha256s': ['sha256sum'],
      };
      for (const name of subcommands) expected[`rondo ${name} --`] = unique([...optionsOf(name), '--help']);

      const lines = Object.keys(expected);
      const answers = complete(lines, makeProject()).split('\n');
      const offered = (answer) =>
        unique(answer.match(/\S+/g)?.map((word) => word.replace(/^--\w+=(?=.)|=$/, '')) ?? []);
      const actual = Object.fromEntries(lines.map((line, at) => [line, offered(answers[at])]));
      actual['rondo '] = actual['rondo '].filter((word) => word[0] !== '-');
      assert.deepEqual(actual, expected);
    });
  }
});
