# Tests for `promtool test rules`. In each, broker a is in trouble, and the others show what must not fire.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: A broker stays down for hours, beside one that restarts and targets that are no brokers
    interval: 1m
    input_series:
      - {series: 'up{job="weft",broker="a"}', values: 1x9 0x300}
      - {series: 'weft_peers{job="weft",broker="a"}', values: 1x9}
      - {series: 'up{job="weft",broker="b"}', values: 1x5 0 1x300}
      - {series: 'up{job="weft"}', values: 0x300}
      - {series: 'up{job="other",broker="c"}', values: 0x300}
    alert_rule_test:
      - {alertname: WeftBrokerDown, eval_time: 11m}
      - alertname: WeftBrokerDown
        eval_time: 4h
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, broker: a}
            exp_annotations:
              summary: Broker a cannot be scraped.
              runbook: docs/operating/runbook.md#weftbrokerdown

  - name: A stalled subscriber loses messages, and drops that were asked for are no loss
    interval: 1m
    input_series:
      - {series: 'weft_messages_dropped_total{broker="a",reason="subscriber_stalled"}', values: 0x9 40x30}
      - {series: 'weft_messages_dropped_total{broker="b",reason="no_subscriber"}', values: 0+100x40}
      - {series: 'weft_messages_dropped_total{broker="b",reason="overflow_oldest"}', values: 0+100x40}
    alert_rule_test:
      - {alertname: WeftMessagesLost, eval_time: 9m}
      - alertname: WeftMessagesLost
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, reason: subscriber_stalled}
            exp_annotations:
              summary: Broker a dropped messages that were wanted, as subscriber_stalled.
              runbook: docs/operating/runbook.md#weftmessageslost
      - {alertname: WeftMessagesLost, eval_time: 21m}

  - name: One gap, beside a restart that resets the count
    interval: 1m
    input_series:
      - {series: 'weft_gaps_total{broker="a"}', values: 0x9 1x30}
      - {series: 'weft_gaps_total{broker="b"}', values: 3x5 0x30}
    alert_rule_test:
      - {alertname: WeftGaps, eval_time: 9m}
      - alertname: WeftGaps
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a}
            exp_annotations:
              summary: Broker a told subscribers that messages may be missing.
              runbook: docs/operating/runbook.md#weftgaps
      - {alertname: WeftGaps, eval_time: 21m}

  - name: A bug surfaces once, beside a broker that has none
    interval: 1m
    input_series:
      - {series: 'weft_internal_errors_total{broker="a"}', values: 0x9 1x30}
      - {series: 'weft_internal_errors_total{broker="b"}', values: 0x40}
    alert_rule_test:
      - {alertname: WeftInternalErrors, eval_time: 9m}
      - alertname: WeftInternalErrors
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a}
            exp_annotations:
              summary: Broker a has run into a bug of its own.
              runbook: docs/operating/runbook.md#weftinternalerrors

  - name: A group's jobs are given up
    interval: 1m
    input_series:
      - {series: 'weft_messages_dropped_total{broker="a",reason="group_abandoned"}', values: 0x9 7x30}
    alert_rule_test:
      - alertname: WeftMessagesLost
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, reason: group_abandoned}
            exp_annotations:
              summary: Broker a dropped messages that were wanted, as group_abandoned.
              runbook: docs/operating/runbook.md#weftmessageslost

  - name: Memory stays nearly full, beside a burst
    interval: 1m
    input_series:
      - {series: 'weft_memory_used_bytes{broker="a"}', values: 10x9 90x10}
      - {series: 'weft_memory_budget_bytes{broker="a"}', values: 100x20}
      - {series: 'weft_memory_used_bytes{broker="b"}', values: 10x13 95x3}
      - {series: 'weft_memory_budget_bytes{broker="b"}', values: 100x20}
    alert_rule_test:
      - {alertname: WeftMemoryNearlyFull, eval_time: 14m}
      - alertname: WeftMemoryNearlyFull
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a}
            exp_annotations:
              summary: Broker a uses 90% of its memory budget.
              runbook: docs/operating/runbook.md#weftmemorynearlyfull

  - name: One delivery in twenty is slow, beside one in a thousand and an idle broker
    interval: 1m
    input_series:
      - {series: 'weft_delivery_latency_seconds_bucket{broker="a",fabric="ipc",le="0.25"}', values: 0+950x20}
      - {series: 'weft_delivery_latency_seconds_bucket{broker="a",fabric="ipc",le="1.0"}', values: 0+1000x20}
      - {series: 'weft_delivery_latency_seconds_bucket{broker="a",fabric="ipc",le="+Inf"}', values: 0+1000x20}
      - {series: 'weft_delivery_latency_seconds_bucket{broker="b",fabric="ipc",le="0.25"}', values: 0+999x20}
      - {series: 'weft_delivery_latency_seconds_bucket{broker="b",fabric="ipc",le="1.0"}', values: 0+1000x20}
      - {series: 'weft_delivery_latency_seconds_bucket{broker="b",fabric="ipc",le="+Inf"}', values: 0+1000x20}
      - {series: 'weft_delivery_latency_seconds_bucket{broker="c",fabric="ipc",le="0.25"}', values: 0x20}
      - {series: 'weft_delivery_latency_seconds_bucket{broker="c",fabric="ipc",le="+Inf"}', values: 0x20}
    alert_rule_test:
      - {alertname: WeftDeliverySlow, eval_time: 10m}
      - alertname: WeftDeliverySlow
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a}
            exp_annotations:
              summary: One message in a hundred takes over 250 ms to leave broker a.
              runbook: docs/operating/runbook.md#weftdeliveryslow

  - name: Two brokers part, beside a whole mesh and a partition that has none
    interval: 1m
    input_series:
      - {series: 'weft_peers{job="weft",broker="a",partition="default"}', values: 1x9 0x20}
      - {series: 'weft_peers{job="weft",broker="b",partition="default"}', values: 1x30}
      - {series: 'weft_peers{job="weft",broker="a",partition="shop"}', values: 0x30}
      - {series: 'weft_peers{job="weft",broker="b",partition="shop"}', values: 0x30}
      - {series: 'weft_peers{job="other",broker="c"}', values: 1x30}
      - {series: 'weft_peers{job="other",broker="d"}', values: 1x30}
    alert_rule_test:
      - {alertname: WeftMeshIncomplete, eval_time: 14m}
      - alertname: WeftMeshIncomplete
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, broker: a, partition: default}
            exp_annotations:
              summary: Broker a has 0 peers, and more brokers are running.
              runbook: docs/operating/runbook.md#weftmeshincomplete

  - name: An address never answers, beside one that restarts
    interval: 1m
    input_series:
      - {series: 'weft_peer_unreached{broker="a",address="tcp://b:7400"}', values: 1x20}
      - {series: 'weft_peer_unreached{broker="c",address="tcp://d:7400"}', values: 1 1 stale}
    alert_rule_test:
      - {alertname: WeftPeerUnreached, eval_time: 9m}
      - alertname: WeftPeerUnreached
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, address: "tcp://b:7400"}
            exp_annotations:
              summary: Broker a dials tcp://b:7400 in vain.
              runbook: docs/operating/runbook.md#weftpeerunreached

  - name: A link that still works loses one packet in twenty, beside slight loss and a quiet link
    interval: 1m
    input_series:
      - {series: 'weft_peer_link_packets_total{broker="a",peer="b"}', values: 0+60000x30}
      - {series: 'weft_peer_link_retransmits_total{broker="a",peer="b"}', values: 0x9 3000+3000x20}
      - {series: 'weft_peer_link_packets_total{broker="c",peer="b"}', values: 0+60000x30}
      - {series: 'weft_peer_link_retransmits_total{broker="c",peer="b"}', values: 0+300x30}
      - {series: 'weft_peer_link_packets_total{broker="d",peer="b"}', values: 0+120x30}
      - {series: 'weft_peer_link_retransmits_total{broker="d",peer="b"}', values: 0+12x30}
    alert_rule_test:
      - {alertname: WeftLinkDegrading, eval_time: 14m}
      - alertname: WeftLinkDegrading
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, peer: b}
            exp_annotations:
              summary: Broker a sends 5% of its packets to b again.
              runbook: docs/operating/runbook.md#weftlinkdegrading

  - name: Round trips grow, beside a link that was always long and one that grows and is still short
    interval: 1m
    input_series:
      - {series: 'weft_peer_link_round_trip_seconds{broker="a",peer="b",fabric="tcp"}', values: 0.0002x119 0.02x30}
      - {series: 'weft_peer_link_round_trip_seconds{broker="c",peer="b",fabric="tcp"}', values: 0.05x150}
      - {series: 'weft_peer_link_round_trip_seconds{broker="d",peer="b",fabric="tcp"}', values: 0.00002x119 0.002x30}
    alert_rule_test:
      - {alertname: WeftLinkSlow, eval_time: 2h5m}
      - alertname: WeftLinkSlow
        eval_time: 2h15m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, peer: b, fabric: tcp}
            exp_annotations:
              summary: Round trips from broker a to b over tcp take over five times as long as usual.
              runbook: docs/operating/runbook.md#weftlinkslow

  - name: One failover, beside an old one
    interval: 1m
    input_series:
      - {series: 'weft_peer_failovers_total{broker="a",peer="b"}', values: 0x9 1x30}
      - {series: 'weft_peer_failovers_total{broker="c",peer="b"}', values: 2x40}
    alert_rule_test:
      - {alertname: WeftLinkFailedOver, eval_time: 9m}
      - alertname: WeftLinkFailedOver
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, peer: b}
            exp_annotations:
              summary: A link from broker a to b failed, and another took over.
              runbook: docs/operating/runbook.md#weftlinkfailedover
      - {alertname: WeftLinkFailedOver, eval_time: 21m}

  - name: Open-MX goes and stays away, beside a standby and a peer that only ever had TCP
    interval: 1m
    input_series:
      - {series: 'weft_peer_link_in_use{broker="a",peer="b",fabric="omx"}', values: 1x9 stale}
      - {series: 'weft_peer_link_in_use{broker="a",peer="b",fabric="tcp"}', values: 0x9 1x30}
      - {series: 'weft_peer_link_in_use{broker="a",peer="c",fabric="omx"}', values: 1x40}
      - {series: 'weft_peer_link_in_use{broker="a",peer="c",fabric="tcp"}', values: 0x40}
      - {series: 'weft_peer_link_in_use{broker="a",peer="d",fabric="tcp"}', values: 1x40}
    alert_rule_test:
      - {alertname: WeftOnFallbackLink, eval_time: 19m}
      - alertname: WeftOnFallbackLink
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, peer: b, fabric: tcp}
            exp_annotations:
              summary: Broker a reaches b by TCP, where it had Open-MX.
              runbook: docs/operating/runbook.md#weftonfallbacklink

  - name: A ring keeps overflowing, beside one that did once
    interval: 1m
    input_series:
      - {series: 'weft_ring_drops_total{broker="a"}', values: 0+600x20}
      - {series: 'weft_ring_drops_total{broker="b"}', values: 0 5000x20}
    alert_rule_test:
      - {alertname: WeftRingDrops, eval_time: 10m}
      - alertname: WeftRingDrops
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a}
            exp_annotations:
              summary: The receive ring of broker a overflows.
              runbook: docs/operating/runbook.md#weftringdrops

  - name: An expired certificate is refused, beside a port check that gives up its handshake
    interval: 1m
    input_series:
      - {series: 'weft_link_rejects_total{broker="a",fabric="tcp",reason="tls_expired"}', values: 0x9 1x30}
      - {series: 'weft_link_rejects_total{broker="b",fabric="tcp",reason="tls_handshake"}', values: 0+6x40}
    alert_rule_test:
      - {alertname: WeftLinksRefused, eval_time: 9m}
      - alertname: WeftLinksRefused
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, fabric: tcp, reason: tls_expired}
            exp_annotations:
              summary: Broker a refused links on tcp, as tls_expired.
              runbook: docs/operating/runbook.md#weftlinksrefused
      - {alertname: WeftLinksRefused, eval_time: 21m}

  - name: A message is denied, beside old denials
    interval: 1m
    input_series:
      - {series: 'weft_denied_total{broker="a",action="publish"}', values: 0x9 1x30}
      - {series: 'weft_denied_total{broker="b",action="publish"}', values: 7x40}
    alert_rule_test:
      - {alertname: WeftDenied, eval_time: 9m}
      - alertname: WeftDenied
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, action: publish}
            exp_annotations:
              summary: Broker a denied a client the right to publish.
              runbook: docs/operating/runbook.md#weftdenied
      - {alertname: WeftDenied, eval_time: 21m}

  - name: A certificate of a year has a day left, beside a fresh one of a day, and one of ten years with 100 days left
    interval: 1m
    input_series:
      - {series: 'weft_tls_certificate_start_timestamp_seconds{broker="a"}', values: -31449600x10}
      - {series: 'weft_tls_certificate_expiry_timestamp_seconds{broker="a"}', values: 86700x10}
      - {series: 'weft_tls_certificate_start_timestamp_seconds{broker="b"}', values: 0x10}
      - {series: 'weft_tls_certificate_expiry_timestamp_seconds{broker="b"}', values: 86400x10}
      - {series: 'weft_tls_certificate_start_timestamp_seconds{broker="c"}', values: -306720000x10}
      - {series: 'weft_tls_certificate_expiry_timestamp_seconds{broker="c"}', values: 8640000x10}
    alert_rule_test:
      - {alertname: WeftCertificateExpiring, eval_time: 4m}
      - alertname: WeftCertificateExpiring
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a}
            exp_annotations:
              summary: The certificate of broker a has 1d 0h 0m 0s left.
              runbook: docs/operating/runbook.md#weftcertificateexpiring

  - name: A subscriber holds three times in four, beside a short hold and the peer that passes one on
    interval: 1m
    input_series:
      - {series: 'weft_holds{instance="1",broker="a"}', values: 1x20}
      - {series: 'weft_hold_age_seconds{instance="1",broker="a",cause="subscriber",holder="billing",pattern="orders.>"}', values: 1 1 1 stale 1 1 1 stale 1 1 1 stale}
      - {series: 'weft_holds{instance="2",broker="b"}', values: 1x20}
      - {series: 'weft_hold_age_seconds{instance="2",broker="b",cause="peer",holder="a",pattern="orders.>"}', values: 1x20}
      - {series: 'weft_hold_age_seconds{instance="2",broker="b",cause="group",holder="mail",pattern="jobs"}', values: _x7 1 stale}
    alert_rule_test:
      - {alertname: WeftPublishersHeld, eval_time: 4m}
      - alertname: WeftPublishersHeld
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "1", broker: a, cause: subscriber, holder: billing, pattern: orders.>}
            exp_annotations:
              summary: On broker a, the subscriber billing holds the publishers of orders.>.
              runbook: docs/operating/runbook.md#weftpublishersheld
      - {alertname: WeftPublishersHeld, eval_time: 20m}

  - name: A service stays without a broker, beside one that reconnects
    interval: 1m
    input_series:
      - {series: 'weft_client_connected{job="billing",instance="1"}', values: 1x9 0x10}
      - {series: 'weft_client_connected{job="orders",instance="2"}', values: 1x11 0 1x10}
    alert_rule_test:
      - {alertname: WeftServiceDisconnected, eval_time: 11m}
      - alertname: WeftServiceDisconnected
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: billing, instance: "1"}
            exp_annotations:
              summary: Service billing at 1 has no broker.
              runbook: docs/operating/runbook.md#weftservicedisconnected

  - name: A consumer stands still across a change of leader, beside one that works and one that has nothing to do
    interval: 1m
    input_series:
      - {series: 'weft_consumer_lag_messages{broker="a",stream="orders",consumer="billing"}', values: 7x11 stale}
      - {series: 'weft_consumer_position{broker="a",stream="orders",consumer="billing"}', values: 0+10x5 50x5 stale}
      - {series: 'weft_consumer_lag_messages{broker="b",stream="orders",consumer="billing"}', values: _x12 7x20}
      - {series: 'weft_consumer_position{broker="b",stream="orders",consumer="billing"}', values: _x12 50x20}
      - {series: 'weft_consumer_lag_messages{broker="a",stream="orders",consumer="busy"}', values: 900x30}
      - {series: 'weft_consumer_position{broker="a",stream="orders",consumer="busy"}', values: 0+1x30}
      - {series: 'weft_consumer_lag_messages{broker="a",stream="orders",consumer="idle"}', values: 0x30}
      - {series: 'weft_consumer_position{broker="a",stream="orders",consumer="idle"}', values: 50x30}
    alert_rule_test:
      - {alertname: WeftConsumerStuck, eval_time: 14m}
      - alertname: WeftConsumerStuck
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, stream: orders, consumer: billing}
            exp_annotations:
              summary: Consumer billing of stream orders does not advance, and 7 messages wait.
              runbook: docs/operating/runbook.md#weftconsumerstuck

  - name: A lag grows, beside a steady one and a burst that is being worked off
    interval: 1m
    input_series:
      - {series: 'weft_consumer_lag_messages{broker="a",stream="orders",consumer="billing"}', values: 0+120x40}
      - {series: 'weft_consumer_lag_messages{broker="a",stream="orders",consumer="steady"}', values: 9000x40}
      - {series: 'weft_consumer_lag_messages{broker="a",stream="orders",consumer="burst"}', values: 0x3 90000-1000x40}
    alert_rule_test:
      - {alertname: WeftConsumerLagGrowing, eval_time: 15m}
      - alertname: WeftConsumerLagGrowing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, stream: orders, consumer: billing}
            exp_annotations:
              summary: Consumer billing of stream orders falls further and further behind.
              runbook: docs/operating/runbook.md#weftconsumerlaggrowing

  - name: Messages are missed at a change of leader, beside an old count that only moves
    interval: 1m
    input_series:
      - {series: 'weft_consumer_missed_total{broker="a",stream="orders",consumer="billing"}', values: 2x9 stale}
      - {series: 'weft_consumer_missed_total{broker="b",stream="orders",consumer="billing"}', values: _x10 42x20}
      - {series: 'weft_consumer_missed_total{broker="a",stream="orders",consumer="audit"}', values: 5x9 stale}
      - {series: 'weft_consumer_missed_total{broker="b",stream="orders",consumer="audit"}', values: _x10 5x20}
    alert_rule_test:
      - {alertname: WeftConsumerMissed, eval_time: 9m}
      - alertname: WeftConsumerMissed
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, stream: orders, consumer: billing}
            exp_annotations:
              summary: Consumer billing of stream orders has missed 40 messages.
              runbook: docs/operating/runbook.md#weftconsumermissed
      - {alertname: WeftConsumerMissed, eval_time: 21m}

  - name: A stream has a gap, another has one before its first scrape, and a third had one long before its new leader
    interval: 1m
    input_series:
      - {series: 'weft_stream_gaps_total{broker="a",stream="orders"}', values: 0x19 1x20}
      - {series: 'weft_stream_gaps_total{broker="a",stream="new"}', values: _x20 1x20}
      - {series: 'weft_stream_gaps_total{broker="a",stream="old"}', values: 3x14 stale}
      - {series: 'weft_stream_gaps_total{broker="b",stream="old"}', values: _x15 3x25}
    alert_rule_test:
      - {alertname: WeftCaptureGaps, eval_time: 19m}
      - alertname: WeftCaptureGaps
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, stream: orders}
            exp_annotations:
              summary: Stream orders on broker a may lack messages that were not published durably.
              runbook: docs/operating/runbook.md#weftcapturegaps
          - exp_labels: {severity: warning, broker: a, stream: new}
            exp_annotations:
              summary: Stream new on broker a may lack messages that were not published durably.
              runbook: docs/operating/runbook.md#weftcapturegaps
      - {alertname: WeftCaptureGaps, eval_time: 31m}

  - name: A large disk and a small one fill, beside one with room
    interval: 1m
    input_series:
      - {series: 'weft_store_free_bytes{broker="a"}', values: 10737418240x9}
      - {series: 'weft_store_bytes{broker="a"}', values: 5e10x9}
      - {series: 'weft_store_free_bytes{broker="b"}', values: 104857600x9}
      - {series: 'weft_store_bytes{broker="b"}', values: 0x9}
      - {series: 'weft_store_free_bytes{broker="c"}', values: 1e9x9}
      - {series: 'weft_store_bytes{broker="c"}', values: 3e9x9}
    alert_rule_test:
      - {alertname: WeftDiskNearlyFull, eval_time: 4m}
      - alertname: WeftDiskNearlyFull
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a}
            exp_annotations:
              summary: Broker a has 10GiB left for streams.
              runbook: docs/operating/runbook.md#weftdisknearlyfull
          - exp_labels: {severity: warning, broker: b}
            exp_annotations:
              summary: Broker b has 100MiB left for streams.
              runbook: docs/operating/runbook.md#weftdisknearlyfull

  - name: Damage is found, and stays
    interval: 1m
    input_series:
      - {series: 'weft_store_damages{broker="a"}', values: 0x4 1x60}
      - {series: 'weft_store_damages{broker="b"}', values: 0x60}
    alert_rule_test:
      - {alertname: WeftStoreDamaged, eval_time: 4m}
      - alertname: WeftStoreDamaged
        eval_time: 1h
        exp_alerts:
          - exp_labels: {severity: critical, broker: a}
            exp_annotations:
              summary: Broker a has found damaged messages on its disk.
              runbook: docs/operating/runbook.md#weftstoredamaged

  - name: A store is stuck, beside one with a single slow sync
    interval: 1m
    input_series:
      - {series: 'weft_store_silent_seconds{broker="a"}', values: 0.2x4 30+60x5}
      - {series: 'weft_store_silent_seconds{broker="b"}', values: 0.2x5 12 0.2x4}
    alert_rule_test:
      - {alertname: WeftStoreStuck, eval_time: 5m}
      - alertname: WeftStoreStuck
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, broker: a}
            exp_annotations:
              summary: The store of broker a does not answer.
              runbook: docs/operating/runbook.md#weftstorestuck

  - name: The pods of all storage brokers go, while one of another mesh's stays
    interval: 1m
    input_series:
      - {series: 'weft_peers{job="weft",broker="node"}', values: 2x9 0x240}
      - {series: 'weft_store_silent_seconds{job="weft",broker="a",partition="default"}', values: 0x4 stale}
      - {series: 'weft_store_silent_seconds{job="weft",broker="b",partition="default"}', values: 0x9 stale}
      - {series: 'weft_store_silent_seconds{job="other",broker="a",partition="default"}', values: 0x4 stale}
      - {series: 'weft_store_silent_seconds{job="other",broker="b",partition="default"}', values: 0x250}
    alert_rule_test:
      - {alertname: WeftAllStoresGone, eval_time: 11m}
      - alertname: WeftAllStoresGone
        eval_time: 4h
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, partition: default}
            exp_annotations:
              summary: No storage broker of weft can be scraped.
              runbook: docs/operating/runbook.md#weftallstoresgone

  - name: An election succeeds and a later one does not, while a partition keeps its leader
    interval: 1m
    input_series:
      - {series: 'weft_replica_role{job="weft",broker="a",role="leader",partition="default"}', values: 1x2 0x20}
      - {series: 'weft_replica_role{job="weft",broker="b",role="leader",partition="default"}', values: 0x3 1x5 0x10}
      - {series: 'weft_replica_role{job="weft",broker="b",role="leader",partition="shop"}', values: 1x20}
    alert_rule_test:
      - {alertname: WeftNoLeader, eval_time: 4m}
      - alertname: WeftNoLeader
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, partition: default}
            exp_annotations:
              summary: The storage brokers of weft have no leader.
              runbook: docs/operating/runbook.md#weftnoleader

  - name: A replica restarts, and later stays away across a change of leader
    interval: 1m
    input_series:
      - {series: 'weft_replicas_absent{job="weft",broker="a"}', values: 0 1 1 0x6 1x2 stale}
      - {series: 'weft_replicas_absent{job="weft",broker="b"}', values: _x13 1x9}
    alert_rule_test:
      - {alertname: WeftReplicaAbsent, eval_time: 6m}
      - alertname: WeftReplicaAbsent
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft}
            exp_annotations:
              summary: The leader of weft has no answer from 1 of the storage brokers.
              runbook: docs/operating/runbook.md#weftreplicaabsent

  - name: A replica refills and then copies for long, and a leader has a slow follower, beside a sound one
    interval: 1m
    input_series:
      - {series: 'weft_replica_role{job="weft",broker="a",role="refilling"}', values: 1x4 0x10}
      - {series: 'weft_replica_missing_messages{job="weft",broker="a"}', values: 0x4 500x10}
      - {series: 'weft_replica_lag_bytes{job="weft",broker="b"}', values: 1e8x15}
      - {series: 'weft_replica_role{job="weft",broker="c",role="follower"}', values: 1x15}
      - {series: 'weft_replica_role{job="weft",broker="c",role="failed"}', values: 0x15}
    alert_rule_test:
      - {alertname: WeftReplicaBehind, eval_time: 9m}
      - alertname: WeftReplicaBehind
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, broker: a}
            exp_annotations:
              summary: Storage broker a has not caught up, or leads one that has not.
              runbook: docs/operating/runbook.md#weftreplicabehind
          - exp_labels: {severity: warning, job: weft, broker: b}
            exp_annotations:
              summary: Storage broker b has not caught up, or leads one that has not.
              runbook: docs/operating/runbook.md#weftreplicabehind

  - name: The pods of one mesh vanish, beside a mesh that loses one of two
    interval: 1m
    input_series:
      - {series: 'weft_peers{job="weft",broker="a"}', values: 0x9 stale}
      - {series: 'weft_peers{job="other",broker="b"}', values: 1x9 stale}
      - {series: 'weft_peers{job="other",broker="c"}', values: 1x9 0x300}
    alert_rule_test:
      - {alertname: WeftAllBrokersGone, eval_time: 11m}
      - alertname: WeftAllBrokersGone
        eval_time: 4h
        exp_alerts:
          - exp_labels: {severity: critical, job: weft}
            exp_annotations:
              summary: No broker of a mesh can be scraped.
              runbook: docs/operating/runbook.md#weftallbrokersgone

  - name: No broker has ever been scraped
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1x30}
    alert_rule_test:
      - {alertname: WeftAllBrokersGone, eval_time: 1m}
      - alertname: WeftAllBrokersGone
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No broker of a mesh can be scraped.
              runbook: docs/operating/runbook.md#weftallbrokersgone

  - name: A certificate stays unusable, beside one that is replaced at once
    interval: 1m
    input_series:
      - {series: 'weft_tls_certificate_usable{broker="a"}', values: 1x9 0x20}
      - {series: 'weft_tls_certificate_usable{broker="b"}', values: 1x9 0 1x20}
    alert_rule_test:
      - {alertname: WeftCertificateUnusable, eval_time: 11m}
      - alertname: WeftCertificateUnusable
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, broker: a}
            exp_annotations:
              summary: The certificate of broker a is expired, revoked or from a CA that it does not trust.
              runbook: docs/operating/runbook.md#weftcertificateunusable

  - name: A config file stays bad, beside a certificate that comes a minute before its CA
    interval: 1m
    input_series:
      - {series: 'weft_reload_failed{broker="a",files="config"}', values: 0x9 1x20}
      - {series: 'weft_reload_failed{broker="b",files="tls"}', values: 0x9 1 0x20}
    alert_rule_test:
      - {alertname: WeftReloadFailed, eval_time: 14m}
      - alertname: WeftReloadFailed
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, files: config}
            exp_annotations:
              summary: Broker a cannot use its config files, and goes on with the old ones.
              runbook: docs/operating/runbook.md#weftreloadfailed

  - name: A NATS client keeps trying a wrong password, beside one typo
    interval: 1m
    input_series:
      - {series: 'weft_link_rejects_total{broker="a",reason="login"}', values: 0x9 30+30x20}
      - {series: 'weft_link_rejects_total{broker="b",reason="login"}', values: 0x9 1x20}
    alert_rule_test:
      - {alertname: WeftLoginsFailing, eval_time: 9m}
      - alertname: WeftLoginsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, broker: a, reason: login}
            exp_annotations:
              summary: Broker a refuses the logins of NATS clients.
              runbook: docs/operating/runbook.md#weftloginsfailing

  - name: A bucket stays nearly full across a change of leader, beside one with room
    interval: 1m
    input_series:
      - {series: 'weft_stream_fill_ratio{broker="a",stream="KV_carts"}', values: 0.5x9 0.9x2 stale}
      - {series: 'weft_stream_fill_ratio{broker="b",stream="KV_carts"}', values: _x13 0.9x20}
      - {series: 'weft_stream_fill_ratio{broker="a",stream="KV_users"}', values: 0.5x30}
    alert_rule_test:
      - {alertname: WeftStreamNearlyFull, eval_time: 14m}
      - alertname: WeftStreamNearlyFull
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, stream: KV_carts}
            exp_annotations:
              summary: Stream KV_carts is 90% full, and will then refuse messages.
              runbook: docs/operating/runbook.md#weftstreamnearlyfull
