{{- /*
A running broker passes over a file that it cannot use, and fails only at its next start. So before an upgrade the new image reads the new files.
It gets certificates and a directory of its own, and no peers, so that it meets no broker.
*/}}
{{- $config := omit (include "weft.config" . | fromYaml).weft "dir" "group" "insecure" "interface" "peer" -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "weft.metadata" (list . "-check") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data:
  weft.yaml: {{ toYaml (dict "weft" $config) | toJson }}
  revoked.pem: {{ default "" .Values.tls.revoked | toJson }}
---
{{ include "weft.job" (list . "check" "pre-upgrade" (include "weft.checkScript" .) (printf "%s-check" (include "weft.name" .))) }}

{{- define "weft.checkScript" -}}
made=$(weft keygen /tmp/tls 2>&1) || { echo "$made"; exit 1; }
cat /etc/weft/check/revoked.pem >/tmp/tls/revoked.pem
# What else the doctor finds is about this pod.
report=$(weft doctor --config /etc/weft/check/weft.yaml --dir /tmp/weft --tls-dir /tmp/tls) || true
n=$'\n'
for check in settings certificates; do
  if [[ ! $n$report =~ ${n}ok\ +$check ]]; then
    echo "A broker would not start with this config and tls.revoked, so nothing is changed."
    if [[ $report =~ [a-z]+\ +$check\ [^$n]*$n[^$n]* ]]; then report=$BASH_REMATCH; fi
    echo "$report"
    exit 1
  fi
done
{{- end }}
