# A client over shared memory. Its namespace must allow a hostPath, which only the privileged Pod Security level does.
# First: helm/add-client pricing NAMESPACE
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pricing
spec:
  selector:
    matchLabels: {app: pricing}
  template:
    metadata:
      labels: {app: pricing, weft-client: "true"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 2001
        runAsGroup: 2001
        fsGroup: 2001
        supplementalGroups: [10000] # sharedMemory.group
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: pricing
          image: weft:0.1.0-SNAPSHOT # Your service goes here.
          args: [reply, price, --echo]
          env:
            - name: WEFT_URL # The second is for the time in which this node's broker is replaced.
              value: ipc:///dev/shm/weft,tcp://weft.weft.svc:7400
            - name: WEFT_TLS_DIR
              value: /etc/weft/tls
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {memory: 384Mi}
          volumeMounts:
            - {name: tls, mountPath: /etc/weft/tls, readOnly: true}
            - {name: weft, mountPath: /dev/shm/weft} # The same path as on the node.
      volumes:
        - name: tls
          secret: {secretName: weft-pricing, defaultMode: 0440}
        - name: weft
          hostPath: {path: /dev/shm/weft, type: DirectoryOrCreate}
