// The reporter that vitest.js names. Vitest loads it.

import path from 'node:path';
import { fileURLToPath } from 'node:url';

/** @type {typeof import('./session.js')} */
const session = Reflect.get(process, Symbol.for('rondo.runners'));

/** @type {{folder: string, hasReporter: boolean}} */
const { folder, hasReporter } = JSON.parse(process.env.RONDO_VITEST ?? '{}');

const RUNNER = path.join(path.dirname(fileURLToPath(import.meta.url)), 'vitest_runner.mjs');

// The others run the tests in a browser, or in another engine.
const NODE_POOLS = ['forks', 'threads', 'vmForks', 'vmThreads'];

/** @type {(vitest: any, name: string) => Promise<any>} */
async function loadReporter(vitest, name) {
  const builtIn = (await import(`${folder}/dist/node.js`)).ReportersMap ?? (await import(`${folder}/dist/reporters.js`)).ReportersMap;
  if (name in builtIn) return builtIn[name];
  const id = name === 'html' ? '@vitest/ui/reporter' : name;
  return (await (vitest.runner.import?.(id) ?? vitest.runner.executeId(id))).default;
}

/**
 * A reporter on the command line replaces those of the configuration, which are to stay.
 * @param {any} vitest
 */
async function restoreReporters(vitest) {
  const configured = [(vitest.vite ?? vitest.server).config.test?.reporters ?? []].flat();
  if (configured.length === 0) configured.push('default', ...(process.env.GITHUB_ACTIONS === 'true' ? ['github-actions'] : []));
  for (const each of configured) {
    const [name, options = {}] = [each].flat();
    const reporter = typeof name === 'string' ? new (await loadReporter(vitest, name))(options) : name;
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

/** @param {any} vitest */
function attachToProjects(vitest) {
  /** @type {Record<string, string>} */
  const runners = {};
  for (const project of vitest.projects) {
    const { config, filterFiles } = project;
    project.filterFiles = (/** @type {unknown[]} */ ...given) =>
      filterFiles.apply(project, given).filter((/** @type {string} */ file) => session.wants({ file, name: '' }));
    if (config.browser?.enabled || !NODE_POOLS.includes(config.pool)) continue;
    if (config.runner) runners[config.name ?? ''] = config.runner;
    config.runner = RUNNER;
  }
  process.env.RONDO_VITEST = JSON.stringify({ folder, runners });
}

/** @type {(task: any, file: string, names: string[]) => void} */
function report(task, file, names) {
  const test = { file, name: session.nameOf(names) };
  const { state, errors } = task.result ?? {};
  // A suite has errors of its own when a hook has failed.
  if (state === 'fail' && (errors?.length || !task.tasks)) session.failed(test, errors?.[0]);
  else if (state === 'pass' || state === 'fail') session.passed(test);
  for (const child of task.tasks ?? []) report(child, file, [...names, child.name]);
}

export default class RondoReporter {
  /** @param {any} vitest */
  async onInit(vitest) {
    session.found('Vitest');
    attachToProjects(vitest);
    if (!hasReporter) await restoreReporters(vitest);
  }

  /** @param {any} module */
  onTestModuleEnd({ task }) {
    report(task, task.filepath, []);
  }

  /** @type {(modules: any[], errors: any[]) => void} */
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map(({ task }) => task), errors);
  }

  /**
   * All that Vitest 2 calls. A result that is recorded twice counts once.
   * @type {(files: any[], errors: any[]) => void}
   */
  onFinished(files, errors) {
    for (const file of files) report(file, file.filepath, []);
    for (const error of errors)
      if (error.VITEST_TEST_PATH) session.failed({ file: error.VITEST_TEST_PATH, name: '' }, error);
  }
}
