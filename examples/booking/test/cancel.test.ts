import assert from 'node:assert';
import { useService } from './service';

for (const version of ['racy', 'fixed']) {
  describe(`${version} cancelling`, () => {
    const app = useService('cancel_test');

    it('has no record at first', async () => {
      assert.strictEqual((await app().inject('/cancellations')).body, '[]');
    });

    it('keeps a record of the seat', async () => {
      await app().inject({ method: 'DELETE', url: `/${version}/seats/B2` });
      assert.strictEqual((await app().inject('/cancellations')).body, '["B2"]');
    });
  });
}
