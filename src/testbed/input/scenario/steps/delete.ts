import { findNamed, idOf } from "../../workload/workload.js";
import { workloadName } from "../scalable.js";
import { defineStep } from "../step.js";

export const remove = defineStep({
  schema: workloadName,
  resolve(name, { applied, source }) {
    const workload = findNamed(name, [...applied.values()], source);
    applied.delete(idOf(workload));
    return {
      title: `delete ${workload.name}`,
      changesLoad: true,
      task: { do: "delete", workload },
    };
  },
});
