import assert from 'node:assert';
import { useService } from './service';

for (const version of ['racy', 'fixed']) {
  describe(`${version} overview`, () => {
    const app = useService('overview_test');
    const overview = async () => (await app().inject(`/${version}/overview`)).json<string[]>();

    it('counts each visit', async () => {
      await overview();
      assert.ok((await overview()).includes('visits: 2'));
    });

    it('shows the visits before the bookings', async () => {
      assert.strictEqual((await overview()).join(', '), 'visits: 1, bookings: 0');
    });
  });
}
