# Prometheus rules for Weft. Each has an entry in docs/operating/runbook.md and tests in alerts.test.yml.
# They need the target label `broker`, and one scrape job for each mesh: see docs/operating/monitoring.md.
groups:
  - name: weft-brokers
    rules:
      - alert: WeftBrokerDown
        expr: up{broker!=""} == 0 and on (job) last_over_time(weft_peers[1d])
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Broker {{ $labels.broker }} cannot be scraped.
          runbook: docs/operating/runbook.md#weftbrokerdown

      - alert: WeftAllBrokersGone
        # Pods that are gone are no targets, and have no `up` of 0. The second line is for a mesh that Prometheus does not remember.
        expr: |
          count by (job) (last_over_time(weft_peers[1d])) unless on (job) weft_peers
          or on () absent(weft_peers)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No broker of a mesh can be scraped.
          runbook: docs/operating/runbook.md#weftallbrokersgone

      - alert: WeftMessagesLost
        expr: increase(weft_messages_dropped_total{reason=~"subscriber_stalled|peer_gone|overflow_failed|group_overflow|group_abandoned"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Broker {{ $labels.broker }} dropped messages that were wanted, as {{ $labels.reason }}.
          runbook: docs/operating/runbook.md#weftmessageslost

      - alert: WeftGaps
        expr: increase(weft_gaps_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Broker {{ $labels.broker }} told subscribers that messages may be missing.
          runbook: docs/operating/runbook.md#weftgaps

      - alert: WeftInternalErrors
        expr: increase(weft_internal_errors_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Broker {{ $labels.broker }} has run into a bug of its own.
          runbook: docs/operating/runbook.md#weftinternalerrors

      - alert: WeftMemoryNearlyFull
        expr: weft_memory_used_bytes / weft_memory_budget_bytes > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Broker {{ $labels.broker }} uses {{ $value | humanizePercentage }} of its memory budget.
          runbook: docs/operating/runbook.md#weftmemorynearlyfull

      - alert: WeftDeliverySlow
        expr: histogram_quantile(0.99, sum without (fabric) (rate(weft_delivery_latency_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One message in a hundred takes over 250 ms to leave broker {{ $labels.broker }}.
          runbook: docs/operating/runbook.md#weftdeliveryslow

  - name: weft-links
    rules:
      - alert: WeftMeshIncomplete
        # The last line leaves out brokers and partitions that are meant to stand alone.
        expr: |
          (weft_peers < on (job, partition) group_left () (count by (job, partition) (weft_peers) - 1))
          and on (job, partition) max_over_time(weft_peers[1d]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Broker {{ $labels.broker }} has {{ $value }} peers, and more brokers are running.
          runbook: docs/operating/runbook.md#weftmeshincomplete

      - alert: WeftPeerUnreached
        expr: weft_peer_unreached > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Broker {{ $labels.broker }} dials {{ $labels.address }} in vain.
          runbook: docs/operating/runbook.md#weftpeerunreached

      - alert: WeftLinkDegrading
        # The floor keeps a few repeats on a quiet link from counting as a large share.
        expr: |
          rate(weft_peer_link_retransmits_total[5m]) / clamp_min(rate(weft_peer_link_packets_total[5m]), 50) > 0.02
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            Broker {{ $labels.broker }} sends {{ $value | humanizePercentage }} of its packets to {{ $labels.peer }} again.
          runbook: docs/operating/runbook.md#weftlinkdegrading

      - alert: WeftLinkSlow
        expr: |
          quantile_over_time(0.5, weft_peer_link_round_trip_seconds[10m])
          / clamp_min(quantile_over_time(0.5, weft_peer_link_round_trip_seconds[6h]), 0.001) > 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            Round trips from broker {{ $labels.broker }} to {{ $labels.peer }} over {{ $labels.fabric }} take over five times
            as long as usual.
          runbook: docs/operating/runbook.md#weftlinkslow

      - alert: WeftLinkFailedOver
        expr: increase(weft_peer_failovers_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A link from broker {{ $labels.broker }} to {{ $labels.peer }} failed, and another took over.
          runbook: docs/operating/runbook.md#weftlinkfailedover

      - alert: WeftOnFallbackLink
        expr: |
          weft_peer_link_in_use{fabric="tcp"} == 1
          and on (job, broker, partition, peer) max_over_time(weft_peer_link_in_use{fabric="omx"}[1d]) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Broker {{ $labels.broker }} reaches {{ $labels.peer }} by TCP, where it had Open-MX.
          runbook: docs/operating/runbook.md#weftonfallbacklink

      - alert: WeftRingDrops
        expr: rate(weft_ring_drops_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The receive ring of broker {{ $labels.broker }} overflows.
          runbook: docs/operating/runbook.md#weftringdrops

  - name: weft-security
    rules:
      - alert: WeftLinksRefused
        expr: increase(weft_link_rejects_total{reason=~"refused|tls_(mismatch|untrusted|expired|role|forged|revoked)"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Broker {{ $labels.broker }} refused links on {{ $labels.fabric }}, as {{ $labels.reason }}.
          runbook: docs/operating/runbook.md#weftlinksrefused

      - alert: WeftDenied
        expr: increase(weft_denied_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Broker {{ $labels.broker }} denied a client the right to {{ $labels.action }}.
          runbook: docs/operating/runbook.md#weftdenied

      - alert: WeftCertificateExpiring
        # In the last tenth of its life, and 30 days ahead at most.
        expr: |
          weft_tls_certificate_expiry_timestamp_seconds - time() < clamp_max(
            (weft_tls_certificate_expiry_timestamp_seconds - weft_tls_certificate_start_timestamp_seconds) / 10, 30 * 86400)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The certificate of broker {{ $labels.broker }} has {{ $value | humanizeDuration }} left.
          runbook: docs/operating/runbook.md#weftcertificateexpiring

      - alert: WeftCertificateUnusable
        expr: weft_tls_certificate_usable < 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The certificate of broker {{ $labels.broker }} is expired, revoked or from a CA that it does not trust.
          runbook: docs/operating/runbook.md#weftcertificateunusable

      - alert: WeftReloadFailed
        expr: weft_reload_failed > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Broker {{ $labels.broker }} cannot use its {{ $labels.files }} files, and goes on with the old ones.
          runbook: docs/operating/runbook.md#weftreloadfailed

      - alert: WeftLoginsFailing
        expr: increase(weft_link_rejects_total{reason="login"}[10m]) > 5
        labels: {severity: warning}
        annotations:
          summary: Broker {{ $labels.broker }} refuses the logins of NATS clients.
          runbook: docs/operating/runbook.md#weftloginsfailing

  - name: weft-services
    rules:
      - alert: WeftPublishersHeld
        # A hold has a series only while it lasts, so this is the share of scrapes that saw it.
        expr: |
          count_over_time(weft_hold_age_seconds{cause!="peer"}[5m])
          / on (job, instance, partition) group_left () count_over_time(weft_holds[5m]) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            On broker {{ $labels.broker }}, the {{ $labels.cause }} {{ $labels.holder }} holds the publishers of
            {{ $labels.pattern }}.
          runbook: docs/operating/runbook.md#weftpublishersheld

      - alert: WeftServiceDisconnected
        expr: weft_client_connected == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Service {{ $labels.job }} at {{ $labels.instance }} has no broker.
          runbook: docs/operating/runbook.md#weftservicedisconnected

  # A replicated stream's series move with its leader, so the rules of consumers leave the broker out.
  - name: weft-streams
    rules:
      - alert: WeftConsumerStuck
        expr: |
          max by (job, partition, stream, consumer) (weft_consumer_lag_messages) > 0
          and max by (job, partition, stream, consumer) (weft_consumer_position)
          == min by (job, partition, stream, consumer) (min_over_time(weft_consumer_position[5m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Consumer {{ $labels.consumer }} of stream {{ $labels.stream }} does not advance, and {{ $value }} messages wait.
          runbook: docs/operating/runbook.md#weftconsumerstuck

      - alert: WeftConsumerLagGrowing
        expr: max by (job, partition, stream, consumer) (deriv(weft_consumer_lag_messages[10m])) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Consumer {{ $labels.consumer }} of stream {{ $labels.stream }} falls further and further behind.
          runbook: docs/operating/runbook.md#weftconsumerlaggrowing

      - alert: WeftConsumerMissed
        expr: |
          max by (job, partition, stream, consumer) (weft_consumer_missed_total)
          - min by (job, partition, stream, consumer) (min_over_time(weft_consumer_missed_total[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Consumer {{ $labels.consumer }} of stream {{ $labels.stream }} has missed {{ $value }} messages.
          runbook: docs/operating/runbook.md#weftconsumermissed

      - alert: WeftCaptureGaps
        # The second line is for a gap before the first scrape of a new stream. A new leader carries on the count.
        expr: |
          weft_stream_gaps_total > on (job, partition, stream) group_left () min by (job, partition, stream) (min_over_time(weft_stream_gaps_total[10m]))
          or (weft_stream_gaps_total unless on (job, partition, stream) last_over_time(weft_stream_gaps_total[10m] offset 10m)) > 0
        labels: {severity: warning}
        annotations:
          summary: Stream {{ $labels.stream }} on broker {{ $labels.broker }} may lack messages that were not published durably.
          runbook: docs/operating/runbook.md#weftcapturegaps

      - alert: WeftStreamNearlyFull
        expr: max by (job, partition, stream) (weft_stream_fill_ratio) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Stream {{ $labels.stream }} is {{ $value | humanizePercentage }} full, and will then refuse messages.
          runbook: docs/operating/runbook.md#weftstreamnearlyfull

      - alert: WeftDiskNearlyFull
        expr: weft_store_free_bytes < clamp_min(weft_store_bytes / 4, 512 * 2^20)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Broker {{ $labels.broker }} has {{ $value | humanize1024 }}B left for streams.
          runbook: docs/operating/runbook.md#weftdisknearlyfull

      - alert: WeftStoreDamaged
        expr: weft_store_damages > 0
        labels: {severity: critical}
        annotations:
          summary: Broker {{ $labels.broker }} has found damaged messages on its disk.
          runbook: docs/operating/runbook.md#weftstoredamaged

      - alert: WeftStoreStuck
        expr: weft_store_silent_seconds > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The store of broker {{ $labels.broker }} does not answer.
          runbook: docs/operating/runbook.md#weftstorestuck

      - alert: WeftAllStoresGone
        # The other brokers keep WeftAllBrokersGone quiet, and the next two rules have no series left.
        expr: |
          count by (job, partition) (last_over_time(weft_store_silent_seconds[1d]))
          unless on (job, partition) weft_store_silent_seconds
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No storage broker of {{ $labels.job }} can be scraped.
          runbook: docs/operating/runbook.md#weftallstoresgone

      - alert: WeftNoLeader
        expr: max by (job, partition) (weft_replica_role{role="leader"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The storage brokers of {{ $labels.job }} have no leader.
          runbook: docs/operating/runbook.md#weftnoleader

      - alert: WeftReplicaAbsent
        expr: max by (job, partition) (weft_replicas_absent) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The leader of {{ $labels.job }} has no answer from {{ $value }} of the storage brokers.
          runbook: docs/operating/runbook.md#weftreplicaabsent

      - alert: WeftReplicaBehind
        expr: |
          max by (job, partition, broker) (
            weft_replica_role{role!~"leader|follower"} == 1 or weft_replica_missing_messages > 0 or weft_replica_lag_bytes > 64 * 2^20)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Storage broker {{ $labels.broker }} has not caught up, or leads one that has not.
          runbook: docs/operating/runbook.md#weftreplicabehind
