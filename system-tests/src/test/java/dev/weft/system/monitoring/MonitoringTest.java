package dev.weft.system.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Cable;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Two Prometheus servers scrape two brokers and two services through a series of faults. One has the labels of a
 * PodMonitor and sees partitions; the other has the manual's configuration and sees none.
 */
@Order(2)
@Extended
class MonitoringTest {
    private static final String A = "192.0.2.1";
    private static final String B = "192.0.2.2";

    /** Their expressions are checked without the threshold. */
    private static final Set<String> UNPROVOKED = Set.of(
            "WeftInternalErrors",
            "WeftCaptureGaps",
            "WeftMemoryNearlyFull",
            "WeftLinkSlow",
            "WeftRingDrops",
            "WeftCertificateExpiring",
            "WeftCertificateUnusable",
            "WeftLoginsFailing",
            "WeftDiskNearlyFull",
            "WeftStoreDamaged",
            "WeftStoreStuck");

    private static final String BROKER_CONFIG = """
            weft:
              memory-budget: 64MiB
              permissions:
                - identity: '*'
                  publish: {deny: [secrets]}
                  subscribe: {deny: [secrets]}
                  manage-streams: '*'
                  inspect: true
              partitions:
                shop: {port: 7401, memory-budget: 16MiB, permissions: [{identity: cert:client, inspect: true}]}
            """;

    private static final String REPLICAS = "--replica=a=%s:7500,b=%s:7500,c=%s:7504".formatted(A, B, B);

    private static final String HIDE_PARTITIONS = """
                metric_relabel_configs:
                  - {source_labels: [partition], regex: shop, action: drop}
                  - {regex: partition, action: labeldrop}
            """;

    @RegisterExtension
    final Lab lab = new Lab();

    private final Set<String> fired = new HashSet<>();
    private Prometheus operator;
    private Prometheus plain;

    @Test
    void alertsFireAndEveryQueryHasData() throws IOException {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        List<Cable> second = segment.addSecondBridge();
        second.get(0).address(A);
        second.get(1).address(B);
        a.weft("keygen", lab.file("tls").toString()).awaitSuccess();
        Child brokerA = startBroker(a, A, B);
        Child brokerB = startBroker(b, B, A);
        Child founder = startFounder(b.twin("c"));
        brokerA.awaitLog("ready");
        brokerB.awaitLog("ready");
        startPrometheus(a);
        await("count(weft_peer_link_answering{peer='b'} == 1) == 2");
        await("count(weft_replica_role{role=~'leader|follower'} == 1) == 2");
        founder.signal("TERM").awaitExit();
        Child services = startServices(a, b);
        operator.await("weft_peer_link_in_use{peer='b/shop',partition='shop',fabric='omx'} == 1");
        await("rate(weft_client_received_messages_total{pattern='ticks'}[10s]) > 0");

        services.cue().awaitLog("misbehaving");
        awaitAlerts("b", "WeftMessagesLost", "WeftDenied");
        awaitAlerts("a", "WeftLinksRefused");
        segment.drop("lost", a, 10);
        awaitAlerts("b", "WeftPublishersHeld", "WeftDeliverySlow");
        await("weft_held{broker='a',cause='peer',holder='b',pattern='invoices',sender='orders'}");
        await("weft_subscriber_queued_bytes{broker='b',client='billing',pattern='invoices'} > 0");
        await("weft_subscriber_queued_bytes{broker='b',group='mail'} > 0");
        awaitAlerts("a", "WeftLinkDegrading");
        awaitAlerts(
                "",
                "WeftReplicaAbsent",
                "WeftConsumerStuck",
                "WeftConsumerLagGrowing",
                "WeftConsumerMissed",
                "WeftStreamNearlyFull");

        segment.cable(a).cut(Cable.Fault.SILENCE);
        awaitAlerts("a", "WeftLinkFailedOver", "WeftOnFallbackLink");

        b.run("nft", """
                add table ip weft
                add chain ip weft in { type filter hook input priority 0; }
                add rule ip weft in tcp dport != 8080 drop
                """);
        awaitAlerts("a", "WeftMeshIncomplete", "WeftPeerUnreached");
        awaitAlerts("b", "WeftGaps");
        await("absent(weft_peer_link_in_use)");

        brokerB.kill();
        awaitAlerts("b", "WeftBrokerDown");
        awaitAlerts("", "WeftServiceDisconnected", "WeftNoLeader");
        awaitAlerts("a", "WeftReplicaBehind");

        assertOnlyAUsableRenewalCounts(a);
        awaitAlerts("a", "WeftReloadFailed");
        brokerA.kill();
        awaitAlerts("", "WeftAllBrokersGone", "WeftAllStoresGone");

        assertEveryQueryHasData();
        assertWrongNamesAreFound();
    }

    private void assertOnlyAUsableRenewalCounts(Host host) throws IOException {
        String days = "round((weft_tls_certificate_expiry_timestamp_seconds{broker='a'} - time()) / 86400)";
        host.weft("keygen", lab.file("tls").toString(), "--renew", "--days", "3")
                .awaitSuccess();
        await(days + " == 3");

        Files.copy(lab.file("tls/ca.crt"), lab.file("tls/broker.crt"), StandardCopyOption.REPLACE_EXISTING);
        long later = Instant.now().getEpochSecond() + 1;
        await(days + " == 3 and timestamp(weft_tls_certificate_expiry_timestamp_seconds) > " + later);
    }

    private void assertEveryQueryHasData() throws IOException {
        List<String> faults = new ArrayList<>();
        List<Dashboard> dashboards = Dashboard.all();
        assertThat(dashboards).hasSize(4);
        for (Dashboard dashboard : dashboards) {
            Map<String, String> choices = dashboard.choices(operator);
            assertThat(dashboard.queries()).isNotEmpty().allSatisfy(query -> {
                faults.addAll(operator.faultsOf(query.with(choices)));
                faults.addAll(plain.faultsOf(query.with(dashboard.defaults())));
            });
        }
        JsonNode rules = JsonMapper.shared().valueToTree(new Yaml().load(hurriedRules()));
        for (JsonNode rule : rules.findParents("alert")) {
            String name = rule.get("alert").asString();
            assertThat(fired.contains(name)).as("%s has fired", name).isEqualTo(!UNPROVOKED.contains(name));
            var whole = new Query(
                    name,
                    rule.get("expr").asString(),
                    rule.at("/annotations/summary").asString());
            Query query = fired.contains(name) ? whole : whole.withoutThreshold();
            faults.addAll(operator.faultsOf(query));
            faults.addAll(plain.faultsOf(query));
        }
        assertThat(faults).isEmpty();
    }

    private void assertWrongNamesAreFound() {
        Map.of(
                        new Query("metric", "weft_peers or weft_pears", ""), "nothing matches weft_pears",
                        new Query("matcher", "weft_peers{brokr=~'.*'}", ""), "no label brokr",
                        new Query("grouping", "sum by (brokr) (weft_peers)", ""), "no label brokr",
                        new Query("legend", "sum(weft_peers)", "{{broker}}"), "no label broker",
                        new Query("result", "weft_peers < 0", ""), "no data")
                .forEach((query, fault) ->
                        assertThat(operator.faultsOf(query)).containsExactly(query.origin() + ": " + fault));
    }

    private void awaitAlerts(String broker, String... names) {
        for (String name : names) {
            await("ALERTS{alertstate='firing',alertname='%s',broker=~'%s'}".formatted(name, broker));
            fired.add(name);
        }
    }

    private void await(String expression) {
        operator.await(expression);
        plain.await(expression);
    }

    private Child startBroker(Host host, String own, String other) throws IOException {
        Path config = Files.writeString(lab.file(host.name() + ".yml"), BROKER_CONFIG);
        return host.broker(
                "--config=" + config,
                "--tls-dir=" + lab.file("tls"),
                "--interface=" + Segment.INTERFACE,
                "--listen=" + own + ":7400",
                "--peer=" + other + ":7400",
                "--http=" + own + ":8080",
                "--nats=" + own + ":4222",
                "--data=" + lab.file(host.name() + "-data"),
                REPLICAS,
                "--silence-limit=5s");
    }

    /** The third storage broker, without which the first election does not begin. It only dials, so nobody misses it later. */
    private Child startFounder(Host host) {
        return host.broker(
                "--data=" + lab.file("c-data"),
                REPLICAS,
                "--tls-dir=" + lab.file("tls"),
                "--memory-budget=64MiB",
                "--peer=" + A + ":7400",
                "--peer=" + B + ":7400");
    }

    private static Child startServices(Host a, Host b) {
        String classPath = System.getProperty("java.class.path");
        String main = MeteredServices.class.getName();
        return a.java(
                        Host.JDK,
                        "services",
                        Host.ADD_OPENS,
                        "-cp",
                        classPath,
                        main,
                        A,
                        a.url(),
                        b.url(),
                        "tcp://" + A + ":7400")
                .awaitLog("serving");
    }

    private void startPrometheus(Host host) throws IOException {
        Files.writeString(lab.file("alerts.yml"), hurriedRules());
        Matcher block = Pattern.compile("(?s)```yaml\n(rule_files.*?)```")
                .matcher(Files.readString(Lab.ROOT.resolve("docs/operating/monitoring.md")));
        assertThat(block.find()).as("the manual has a configuration").isTrue();
        String config = block.group(1).replace("host-a", A).replace("host-b", B);
        operator = new Prometheus(
                host,
                9090,
                lab.file("operator.yml"),
                config.replaceAll("\\{broker: (\\w)}", "{broker: $1, namespace: weft, pod: weft-$1}"),
                Set.of());
        plain = new Prometheus(
                host,
                9091,
                lab.file("plain.yml"),
                config.replace("job_name: weft\n", "job_name: weft\n" + HIDE_PARTITIONS),
                Set.of("namespace", "partition"));
    }

    /** The rules with no waiting, and 20 s for a window of minutes. Their own times are tested by promtool. */
    private static String hurriedRules() throws IOException {
        return Files.readString(Lab.ROOT.resolve("dashboards/alerts.yml"))
                .replaceAll("(?m)^ *for: .*\n", "")
                .replaceAll("\\[\\d+m]", "[20s]");
    }
}
