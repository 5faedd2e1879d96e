apiVersion: v2
name: weft
description: A Weft broker on each node, reached through shared memory or TCP.
type: application
version: 0.1.0
appVersion: 0.1.0-SNAPSHOT
kubeVersion: ">=1.26.0-0"
