import { expect, test } from "vitest";
import { configOf, template } from "../../support/builders.js";

const gpu = template("gpu", { labels: { team: "ml" }, resources: { "nvidia.com/gpu": "1" } });
const simulate = (simulation) => configOf([template("web"), gpu], { simulation });

test("a resourceDelay for all groups is for those that have the resource, and follows the speed", () => {
  const { groups } = simulate({ speed: 10, defaults: { resourceDelay: { "nvidia.com/gpu": "3m" } } });
  expect(groups[1].behaviour.resourceDelay).toEqual({ "nvidia.com/gpu": 18_000 });
});

test.each<any>([
  [{ resourceDelay: { "nvidia.com/gpus": "1m" } }, /gpu\.resourceDelay: .* the nearest is "nvidia.com\/gpu"/],
  [{ resourceDelay: "3m" }, /resourceDelay: write a delay for each resource/],
  [{ resourceDelay: { cpu: "1m" } }, /use readyDelay/],
])("%j is refused with its fix", (behaviour, message) => {
  expect(() => simulate({ groups: { gpu: behaviour } })).toThrow(message);
});
