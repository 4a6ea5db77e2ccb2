import type { Group } from "./group.js";

/** The autoscaler drops its copy of a group's node when one loop's list lacks the group. Short of a restart, nothing else makes it. */
export class Forgetting {
  readonly wanted = new Set<string>();
  private isLoopStarting = false;

  onRefresh(): void {
    this.isLoopStarting = true;
  }

  /** The groups to list. The autoscaler asks once per loop, right after its Refresh. */
  shown(groups: Map<string, Group>): Group[] {
    const due = this.isLoopStarting ? [...this.wanted].filter((id) => !groups.get(id)?.instances.size) : [];
    this.isLoopStarting = false;
    for (const id of due) this.wanted.delete(id);
    return [...groups.values()].filter(({ id }) => !due.includes(id));
  }
}
