// The write waits for mkdir.
const fs = require('node:fs/promises');
require('./scratch')({ 'page.md': '# Title\n'.repeat(200_000) });

async function build() {
  await fs.mkdir('site');
  const page = await fs.readFile('page.md', 'utf8');
  await fs.writeFile('site/index.html', page.replaceAll('# Title', '<h1>Title</h1>'));
}
build();
