# How long a pod's next stage waits, by its annotations. It gives nothing for a pod without one.
def seconds:
  [scan("([0-9.]+)(ns|us|µs|μs|ms|s|m|h)") | (.[0] | tonumber) * ({ ms: 0.001, s: 1, m: 60, h: 3600 }[.[1]] // 0)]
  | add // 0;

# Two numbers from 0 to 1, from random digits of the pod's uid, so that each look at it draws the same time.
def rolls($key):
  .metadata.uid as $uid
  | { "starts-in": [0, 4], "runs-for": [9, 24], "stops-in": [28, 32] }[$key]
  | map($uid[.:. + 4] | reduce explode[] as $code (0; . * 16 + $code - (if $code > 57 then 87 else 48 end)) | (. + 0.5) / 65536);

def draw($rolls):
  ([scan("(min|max|p50|p99)[^0-9.]+([^,}\\s]+)") | { (.[0]): (.[1] | seconds) }] | add) as $ends
  | if $ends.max then $ends.min + $rolls[0] * ($ends.max - $ends.min)
    elif $ends.p99 then
      ((-2 * ($rolls[0] | log) | sqrt) * (6.283185 * $rolls[1] | cos)) as $normal
      | $ends.p50 * pow($ends.p99 / $ends.p50; $normal / 2.326348)
    else seconds end;

# kwok begins a delay again whenever the pod changes, so it counts from a timestamp, which is cut to whole seconds.
def left($key; since; most):
  (.metadata.annotations["kwok-grpc-provider/" + $key] // empty) as $text
  | rolls($key) as $rolls
  | ([($text | draw($rolls)), most] | min) as $time
  | (since - now) as $ahead
  | "\(($time + (if $ahead > 0 then $ahead else [0, $ahead + 1] | min end)) * 1000 | floor)ms";

def grace: .metadata.deletionGracePeriodSeconds // 0;
def scheduled: [.metadata.creationTimestamp, (.status.conditions[]? | select(.type == "PodScheduled") | .lastTransitionTime)] | max;

if .metadata.deletionTimestamp then
  select(.status.phase == "Running") | left("stops-in"; (.metadata.deletionTimestamp | fromdate) - grace; grace)
elif .status.phase == "Running" then left("runs-for"; .status.startTime | fromdate; infinite)
else left("starts-in"; scheduled | fromdate; infinite)
end
