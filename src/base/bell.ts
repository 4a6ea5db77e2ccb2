/** Wakes one loop that has nothing to do. A ring while it works is kept for its next wait. */
export class Bell {
  private hasRung = false;
  private wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.hasRung = true;
    this.wake?.();
  };

  /** Resolves once it has rung, or after `withinMs`. It keeps no process alive. */
  async wait(withinMs: number): Promise<void> {
    if (!this.hasRung)
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, withinMs).unref();
        this.wake = (): void => {
          clearTimeout(timer);
          resolve();
        };
      });
    [this.hasRung, this.wake] = [false, undefined];
  }
}
