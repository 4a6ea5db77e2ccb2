// Preloaded into a run, this hides the autoscaler's timers from it, so that it leaves out loops that would have decided.
import { IdleLoops } from "../dist/testbed/run/loops/idle-loops.js";
import { Timers } from "../dist/testbed/run/loops/timers.js";

Timers.prototype.nextEnd = () => Infinity;
// The run would notice its first late decision, and leave no more loops out. It is the comparison that is to notice.
IdleLoops.prototype.giveUp = () => {};
