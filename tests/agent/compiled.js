'use strict';
// TypeScript programs, in the forms in which its tools hand them to Node. Each gives Node's arguments.

const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const ts = require('typescript');
const { tempDir } = require('../support/rondo');

// Four lines that compile to none, so that an unmapped line is wrong.
const TYPES = 'interface Unused {\n  field: number;\n}\ntype Alias = Unused;\n';

function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

function compile(file, compilerOptions) {
  const options = { target: 'es2022', module: 'commonjs', sourceMap: true, ...compilerOptions };
  const { outputText, sourceMapText } = ts.transpileModule(fs.readFileSync(file, 'utf8'), { fileName: file, compilerOptions: options });
  return { code: outputText.replace(/\/\/# sourceMappingURL.*/, ''), map: JSON.parse(sourceMapText) };
}

const inline = (map) => `//# sourceMappingURL=data:application/json;charset=utf-8;base64,${Buffer.from(JSON.stringify(map)).toString('base64')}`;

const forms = {
  'tsc with map files'(source, dir) {
    const { code, map } = compile(source);
    write(`${dir}/dist/my app.js.map`, JSON.stringify({ ...map, sourceRoot: '../src', sources: [path.basename(source)] }));
    return [write(`${dir}/dist/my app.js`, `${code}//# sourceMappingURL=my%20app.js.map\n`)];
  },
  'an ES module with an inline map'(source, dir) {
    const { code, map } = compile(source, { module: 'esnext' });
    return [write(`${dir}/app.mjs`, code + inline({ ...map, sources: [pathToFileURL(source).href] }))];
  },
  // As Jest and Vitest do: the code has the source's name, and is in no file.
  'a transformer in memory'(source, dir) {
    const { code, map } = compile(source);
    const call = `require('vm').compileFunction(${JSON.stringify(code + inline(map))}, ['exports', 'require'], ${JSON.stringify({ filename: source })})`;
    return [write(`${dir}/node_modules/runner/index.js`, `${call}({}, require);`)];
  },
};

// Gives the arguments, and a pattern for FILE:LINE of each line that ends in `// mark`.
function compiled(form, text) {
  const dir = tempDir();
  const source = write(`${dir}/src/app é.ts`, TYPES + text);
  const lines = (TYPES + text).split('\n').flatMap((line, i) => (line.endsWith('// mark') ? i + 1 : []));
  return { args: forms[form](source, dir), marks: lines.map((line) => `src/app é\\.ts:${line}\\b`), dir };
}

module.exports = { compiled, forms: Object.keys(forms), write };
