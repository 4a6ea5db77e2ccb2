import { test } from "vitest";
import { autoscaler, importModel, savingOfFiles } from "../../bench/advice/model.js";
import { loose } from "../../bench/advice/small.js";
import { advise } from "../../src/api/advise.js";
import { scratch } from "../support/cli.js";
import { needAutoscaler } from "../support/lab.js";
import { needProgram } from "../support/programs.js";

// The benchmark's `advice-grid` row does this with every kind of change.
test(
  "advice finds what pays only together, and its files give that saving",
  { timeout: 1_800_000 },
  async (context) => {
    needAutoscaler(context);
    needProgram(context, "kubectl");
    const file = scratch();
    const [scenario, out] = [await importModel(loose, file("loose")), file("advice")];
    const advice: any = await advise(scenario, {
      out,
      autoscaler,
      allow: ["blockers,minimums"],
      budget: "25m",
    });
    context.expect(advice).toMatchObject({
      outcome: "found",
      files: ["groups-values.yaml", "patches/Deployment_shop_cache.yaml"],
    });
    context.expect(advice.saving.perHour).toBeCloseTo(0.6, 1);
    context.expect(await savingOfFiles(loose, advice, out, [11])).toBeCloseTo(advice.saving.share, 1);
  },
);
