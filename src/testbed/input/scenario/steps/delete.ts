import { noteLoad, workloadName } from "../../../run/steps/load-change.js";
import { findNamed, idOf } from "../../workload/workload.js";
import { defineStep } from "../step.js";

export const remove = defineStep({
  schema: workloadName,
  resolve(name, { applied, source }) {
    const workload = findNamed(name, [...applied.values()], source);
    applied.delete(idOf(workload));
    return {
      title: `delete ${workload.name}`,
      changesLoad: true,
      perform(context) {
        noteLoad(context, -1);
        return context.workloads.remove(workload);
      },
    };
  },
});
