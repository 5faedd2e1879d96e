# shellcheck shell=bash
# The verbs of the checks.

# expect WHAT PATTERN COMMAND...: the command succeeds, and a line of what it says matches.
expect() {
  local what=$1 pattern=$2 said
  shift 2
  if ! said=$("$@" 2>&1) || ! grep -Eq -- "$pattern" <<<"$said"; then
    printf 'FAILED: %s. Expected /%s/ from %s, which said:\n%s\n' "$what" "$pattern" "$*" "$said" >&2
    return 1
  fi
  echo "ok: $what"
}

# says PATTERN COMMAND...: a line of what it says matches.
says() {
  local said
  said=$("${@:2}" 2>&1) || true
  echo "$said"
  grep -Eq -- "$1" <<<"$said"
}

fails() { ! "$@"; }

# The chart, with these values and the earlier ones, until every broker is replaced.
deploy() {
  helm upgrade --install weft helm --namespace weft --create-namespace --reuse-values "$@" >>"$LOGS/helm.log" 2>&1
  kubectl rollout status --namespace weft daemonset/weft --timeout 5m >>"$LOGS/helm.log"
}

# The ids of all pods of the chart that run.
running() { kubectl get pods --namespace weft --field-selector status.phase=Running --output 'jsonpath={.items[*].metadata.uid}'; }

# from_secret NAMESPACE/NAME KEY
from_secret() { kubectl get secret --namespace "${1%/*}" "${1#*/}" --output "go-template={{index .data \"$2\" | base64decode}}"; }

broker_of() {
  kubectl get pods --namespace weft --selector app.kubernetes.io/component=broker --field-selector "spec.nodeName=$1" -o name
}

in_broker() { kubectl exec --namespace weft "$(broker_of "$1")" --container broker -- "${@:2}"; }

# Clients are named NAMESPACE/NAME.
in_client() { kubectl exec --namespace "${1%/*}" "deployment/${1#*/}" -- "${@:2}"; }

log_of() { kubectl logs --namespace "${1%/*}" "deployment/${1#*/}"; }

# client NAMESPACE/NAME EXAMPLE [FILTER]: an example on node a, after a jq filter on its pod's spec.
client() {
  kubectl create --namespace "${1%/*}" --dry-run=client --filename "helm/examples/$2-client.yaml" --output json |
    jq --arg name "${1#*/}" '.metadata.name = $name | (.spec.selector.matchLabels, .spec.template.metadata.labels).app = $name
      | .spec.template.spec |= (.nodeName = "a" | '"${3:-.})" |
    kubectl create --namespace "${1%/*}" --filename - >/dev/null
  kubectl rollout status --namespace "${1%/*}" "deployment/${1#*/}" --timeout 3m >/dev/null
}

keep_evidence() {
  local namespace pod
  kubectl describe pods,persistentvolumeclaims --all-namespaces >"$LOGS/pods.txt"
  while read -r namespace pod _; do
    kubectl logs --namespace "$namespace" "$pod" --all-containers >"$LOGS/pod-$pod.log" 2>&1 || true
    kubectl logs --namespace "$namespace" "$pod" --previous >>"$LOGS/pod-$pod.log" 2>/dev/null || true
  done < <(kubectl get pods --all-namespaces --no-headers)
}
