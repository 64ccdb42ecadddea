import assert from 'node:assert';
import { useService } from './service';

for (const version of ['racy', 'fixed']) {
  describe(`${version} booking`, () => {
    const app = useService('book_test');
    const book = async (seat: string, guest: string) => {
      const response = await app().inject({ method: 'POST', url: `/${version}/seats/${seat}`, body: { guest } });
      return response.statusCode;
    };

    it('books a free seat', async () => {
      assert.strictEqual(await book('A1', 'first'), 201);
    });

    it('refuses a seat that is taken', async () => {
      await book('A1', 'first');
      assert.strictEqual(await book('A1', 'second'), 409);
    });

    it('gives a seat to one of two guests who ask at once', async () => {
      const answers = await Promise.all([book('A1', 'first'), book('A1', 'second')]);
      assert.strictEqual(answers.filter((status) => status === 201).length, 1);
    });
  });
}
