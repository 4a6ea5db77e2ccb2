#!/usr/bin/env bash
# Renders the plain manifests from the chart, into the given directory or deploy/manifests.
set -euo pipefail
deploy="$(dirname "$0")"
out="${1:-$deploy/manifests}"

render() {
  echo "# Rendered from deploy/chart by deploy/render-manifests.sh. Do not edit."
  printf 'apiVersion: v1\nkind: Namespace\nmetadata:\n  name: kwok-autoscaler\n'
  # Without --no-hooks, applying the result would run the uninstall Job.
  helm template kwok-grpc-provider "$deploy/chart" --namespace kwok-autoscaler --no-hooks "$@"
}

# Generated certificates are left out, as their keys would be public.
render --set tls.mode=cert-manager >"$out/cert-manager.yaml"
render --set tls.mode=off --set networkPolicy.enabled=true >"$out/plaintext.yaml"
