import PQueue from "p-queue";

/** Runs `action` on 32 items at a time. After a failure none is started, and none is still running when it throws. */
export async function inParallel<Item>(
  items: Item[],
  action: (item: Item) => Promise<unknown>,
  signal?: AbortSignal,
): Promise<void> {
  const queue = new PQueue({ concurrency: 32 });
  const errors: unknown[] = [];
  const attempt = async (item: Item): Promise<void> => {
    if (errors.length === 0 && !signal?.aborted)
      await action(item).catch((error: unknown) => errors.push(error));
  };
  await queue.addAll(items.map((item) => () => attempt(item)));
  if (errors.length > 0) throw errors[0];
  signal?.throwIfAborted();
}
