import { expect, test } from "vitest";
import { holds, parseSelector } from "../../src/kube/selector.js";

const labels = { app: "web", "a.example/tier": "gold", empty: "" };

test.each([
  ["", true],
  ["app=web", true],
  ["app==web, a.example/tier = gold", true],
  ["app=web,a.example/tier=lead", false],
  ["app!=web", false],
  ["other!=web", true],
  ["app in (db, web),a.example/tier notin (lead,tin)", true],
  ["app notin (db,web)", false],
  ["app,!other", true],
  ["!app", false],
  ["empty=", true],
])("the selector %j gives %s", (text, isMatch) => {
  expect(parseSelector(text)?.every((each) => holds(each, labels))).toBe(isMatch);
});

test.each(["app in (web", "!app=web", "app web", "=web"])("%j is no selector", (text) => {
  expect(parseSelector(text)).toBeUndefined();
});
