// Extends the class that runs Vitest's tests in a worker, to say when each begins. Vitest loads it.

/** @type {typeof import('./session.js') | undefined} */
const session = Reflect.get(process, Symbol.for('rondo.runners'));

/** @type {{folder: string, runners: Record<string, string>}} */
const { folder, runners } = JSON.parse(process.env.RONDO_VITEST ?? '{}');

async function loadRunner() {
  const own = runners[Reflect.get(globalThis, '__vitest_worker__').config.name ?? ''];
  if (own) return (await import(own)).default;
  return (await import(`${folder}/dist/index.js`)).TestRunner ?? (await import(`${folder}/dist/runners.js`)).VitestTestRunner;
}

/** @type {(task: any) => string[]} */
const namesOf = (task) => (!task || task.filepath ? [] : [...namesOf(task.suite), task.name]);

/**
 * @param {any} Runner
 * @param {typeof import('./session.js')} session
 */
function extend(Runner, session) {
  /** @param {any} task */
  const testOf = (task) => ({ file: task.filepath ?? task.file.filepath, name: session.nameOf(namesOf(task)) });

  /** @param {any} task */
  function skipUnwanted(task) {
    if (!session.wants(testOf(task))) task.mode = 'skip';
    task.tasks?.forEach(skipUnwanted);
  }

  return class extends Runner {
    /** @param {string[]} files */
    onBeforeCollect(files) {
      session.beginFile(files[0]);
      return super.onBeforeCollect?.(files);
    }

    /** @param {any[]} files */
    onBeforeRunFiles(files) {
      files.forEach(skipUnwanted);
      return super.onBeforeRunFiles?.(files);
    }

    /** @param {any} task */
    async onBeforeRunTask(task) {
      await super.onBeforeRunTask?.(task);
      if (task.mode === 'run') session.begin(testOf(task));
    }

    // Vitest asks for this between the hooks and the test, which it runs itself if there is none.
    get runTask() {
      session.beginBody();
      return super.runTask;
    }

    /** @param {any} suite */
    onBeforeRunSuite(suite) {
      session.beginSuite(testOf(suite));
      return super.onBeforeRunSuite?.(suite);
    }

    /** @param {any} task */
    onAfterRunTask(task) {
      session.end(testOf(task));
      return super.onAfterRunTask?.(task);
    }

    /** @param {any} suite */
    onAfterRunSuite(suite) {
      // A test that skips itself has no call above.
      for (const task of suite.tasks) session.end(testOf(task));
      return super.onAfterRunSuite?.(suite);
    }

    /** @param {any[]} files */
    async onAfterRunFiles(files) {
      await session.endTests();
      return super.onAfterRunFiles?.(files);
    }
  };
}

export default session ? extend(await loadRunner(), session) : await loadRunner();
