package dev.weft.system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.weft.server.ServerSettings;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Lab;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertPath;
import java.security.cert.CertPathValidator;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Installs and upgrades the chart with each main set of values. {@code system-tests/kubelet/run} runs its pods. */
@Order(3)
class ChartTest {
    private static final Path CHART = Lab.ROOT.resolve("helm");
    private static final Path FILES = Lab.ROOT.resolve("system-tests/src/test/resources/kubernetes");
    private static final String POD = "/spec/template/spec";
    private static final String SERVER_AUTH = "1.3.6.1.5.5.7.3.1";
    private static final String CLIENT_AUTH = "1.3.6.1.5.5.7.3.2";

    @RegisterExtension
    final Lab lab = new Lab();

    private ApiServer api;

    /** A factory, so that all share one API server. Each has a namespace of its own. */
    @TestFactory
    @Extended
    List<DynamicTest> onAnApiServer() throws IOException, GeneralSecurityException {
        api = new ApiServer(lab);
        api.run("kubectl create --filename %s", FILES.resolve("crds.yaml")).awaitSuccess();
        return List.of(
                dynamicTest("the defaults are confined, and certificates survive", this::defaults),
                dynamicTest("Open-MX adds NET_RAW and nothing more", this::openMx),
                dynamicTest("permissions and partitions", this::permissions),
                dynamicTest("no upgrade lifts a revocation", this::revocations),
                dynamicTest("a partition's first streams wait for its storage", this::newPartition),
                dynamicTest("the operators' objects", this::operators),
                dynamicTest("storage brokers", this::storage),
                dynamicTest("a client in a restricted namespace", this::restrictedClient));
    }

    private void defaults() {
        JsonNode first = deploy("plain", "install", "");
        JsonNode pod = first.get("DaemonSet/weft").at(POD);
        assertConfined(pod, "");
        assertThat(pod.has("hostNetwork")).isFalse();
        assertThat(first.get("Service/weft-local")
                        .at("/spec/internalTrafficPolicy")
                        .asString())
                .isEqualTo("Local");
        assertThat(first.get("Service/weft-peers").at("/spec/clusterIP").asString())
                .isEqualTo("None");
        assertThat(config(first).has("insecure")).isFalse();

        JsonNode same = deploy("plain", "upgrade", "");
        assertThat(same.get("DaemonSet/weft").get("spec"))
                .isEqualTo(first.get("DaemonSet/weft").get("spec"));

        JsonNode changed = deploy("plain", "upgrade", "--set config.max-clients=10000");
        String checksum = "/spec/template/metadata/annotations/checksum~1config";
        assertThat(changed.get("DaemonSet/weft").at(checksum))
                .isNotEqualTo(first.get("DaemonSet/weft").at(checksum));
        assertThat(limitMib(changed) - limitMib(first))
                .as("shared memory of 1,024 local clients in place of 256")
                .isEqualTo(1152);
        for (String secret : List.of("Secret/weft-ca", "Secret/weft-tls")) {
            assertThat(changed.get(secret).get("data"))
                    .isEqualTo(first.get(secret).get("data"));
        }
    }

    private void openMx() {
        for (String verb : List.of("install", "upgrade")) {
            JsonNode objects = deploy("host", verb, "--set openMx.interface=eth1");
            JsonNode pod = objects.get("DaemonSet/weft").at(POD);
            assertConfined(pod, "[\"NET_RAW\"]");
            assertThat(pod.get("hostNetwork").asBoolean()).isTrue();
            assertThat(config(objects).get("interface")).hasToString("[\"eth1\"]");

            objects = deploy("multus", verb, "--set openMx.attachment=nets/fast,tls.source=secret,tls.secretName=mine");
            JsonNode template = objects.get("DaemonSet/weft").at("/spec/template");
            assertConfined(template.get("spec"), "[\"NET_RAW\"]");
            assertThat(template.get("spec").has("hostNetwork")).isFalse();
            assertThat(template.at("/metadata/annotations/k8s.v1.cni.cncf.io~1networks")
                            .asString())
                    .isEqualTo("nets/fast@" + config(objects).at("/interface/0").asString());
            assertThat(secretsOf(template)).containsExactly("mine");
            assertThat(objects.has("Secret/weft-ca")).isFalse();
        }
    }

    private void permissions() {
        JsonNode objects = deploy("tenants", "install", "--values %s", FILES.resolve("permissions.yaml"));
        assertThat(config(objects).at("/permissions/1/identity")).hasToString("[\"user:10001\",\"cert:broker\"]");
        assertThat(config(objects).at("/partitions/shop/permissions/1/identity"))
                .hasToString("[\"user:10001\"]");
        JsonNode pod = objects.get("DaemonSet/weft").at(POD);
        assertThat(pod.at("/securityContext/supplementalGroups")).hasToString("[10000,2001]");
        assertThat(pod.at("/containers/0").findValuesAsString("mountPath")).contains("/dev/shm/weft-shop");
        assertThat(objects.get("Service/weft").findValuesAsString("port")).containsExactly("7400", "7401");

        JsonNode config = config(deploy("tenants", "upgrade", "--reuse-values --set tls.source=none"));
        assertThat(config.get("insecure").asBoolean()).isTrue();
        assertThat(config.at("/permissions/1/identity")).hasToString("[\"user:10001\"]");
    }

    private void revocations() throws IOException {
        String form = "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n";
        String stolen = form.formatted("CERTIFICATE", "AAAA");
        String lost = form.formatted("CERTIFICATE", "BBBB");
        String both = stolen + form.formatted("X509 CRL", "CCCC");
        String later = (form.formatted("X509 CRL", "DDDD") + lost + stolen).replace("\n", "\r\n");
        deploy("revoking", "install", "");
        assertThat(revokedAfter("upgrade", both)).isEqualTo(both);

        assertThat(revokedAfter("upgrade", "")).isEqualTo(both);
        assertThat(revokedAfter("upgrade", later)).isEqualTo(later);
        for (Map.Entry<String, String> stale :
                Map.of(both, "lacks a certificate", stolen + lost, "fewer CRLs").entrySet()) {
            Child refused = api.run(
                    "helm upgrade weft %s --namespace revoking --no-hooks --set-file tls.revoked=%s",
                    CHART, Files.writeString(lab.file("revoked.pem"), stale.getKey()));
            assertThat(refused.awaitExit()).isOne();
            assertThat(refused.errors()).contains(stale.getValue());
        }

        api.run("helm uninstall weft --namespace revoking").awaitSuccess();
        assertThat(revokedAfter("install", "")).isEqualTo(later);
        api.run("kubectl delete configmap weft-revoked --namespace revoking").awaitSuccess();
        assertThat(revokedAfter("upgrade", lost)).isEqualTo(lost);
    }

    private String revokedAfter(String verb, String given) throws IOException {
        Path file = Files.writeString(lab.file("revoked.pem"), given);
        return deploy("revoking", verb, "--set-file tls.revoked=%s", file)
                .at("/ConfigMap~1weft-revoked/data/revoked.pem")
                .asString();
    }

    private void newPartition() {
        String shop = "--reuse-values --set storage.partitions.shop=true,partitionStreams.shop.carts.subjects=carts";
        deploy("growing", "install", "--set storage.enabled=true --values %s", FILES.resolve("permissions.yaml"));

        deploy("growing", "upgrade", shop);
        assertThat(api.run("helm get all weft --namespace growing")
                        .awaitSuccess()
                        .output())
                .contains("storage.partitions gains shop, so declared streams were not applied")
                .doesNotContain("weft stream apply");

        deploy("growing", "upgrade", shop);
        assertThat(api.run("helm get all weft --namespace growing")
                        .awaitSuccess()
                        .output())
                .contains("weft stream apply")
                .doesNotContain("were not applied");
    }

    private void operators() throws IOException {
        String values =
                "--set tls.source=cert-manager,tls.issuerRef.name=mesh,tls.trustBundle.name=cas,podMonitor.enabled=true"
                        + ",prometheusRule.enabled=true,dashboards.enabled=true,networkPolicy.enabled=true";
        deploy("operated", "install", values);
        JsonNode core = deploy("operated", "upgrade", values + " --set-json networkPolicy.http=[]");
        JsonNode objects = api.objects("operated", "certificates,podmonitors,prometheusrules,networkpolicies");

        assertThat(objects.get("Certificate/weft").at("/spec/usages").toString())
                .contains("server auth", "client auth");
        assertThat(objects.get("Certificate/weft").at("/spec/dnsNames/0").asString())
                .isEqualTo("broker.weft.invalid");
        assertThat(secretsOf(core.get("DaemonSet/weft")))
                .containsExactly(
                        objects.get("Certificate/weft").at("/spec/secretName").asString());
        assertThat(objects.get("PodMonitor/weft").findValuesAsString("targetLabel"))
                .containsExactly("broker");
        assertThat(objects.get("NetworkPolicy/weft").findValuesAsString("port")).containsExactly("7400");
        assertThat(objects.get("PrometheusRule/weft").get("spec"))
                .isEqualTo(yaml(Files.readString(Lab.ROOT.resolve("dashboards/alerts.yml"))));
        try (Stream<Path> files = Files.list(Lab.ROOT.resolve("dashboards"))) {
            List<JsonNode> dashboards = files.filter(file -> file.toString().endsWith(".json"))
                    .map(JsonMapper.shared()::readTree)
                    .filter(json -> json.has("panels"))
                    .toList();
            assertThat(core.get("ConfigMap/weft-dashboards").get("data").values())
                    .map(text -> JsonMapper.shared().readTree(text.asString()))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(dashboards);
        }
    }

    private void storage() throws IOException {
        String values =
                "--set storage.enabled=true,storage.partitions.shop=true,networkPolicy.enabled=true,podMonitor.enabled=true"
                        + ",openMx.interface=eth1 --values %s";
        JsonNode core = deploy("stored", "install", values, FILES.resolve("permissions.yaml"));
        JsonNode objects = api.objects("stored", "statefulsets,poddisruptionbudgets,networkpolicies,podmonitors");
        JsonNode set = objects.get("StatefulSet/weft-storage").get("spec");
        JsonNode pod = set.at("/template/spec");
        JsonNode own = set.get("selector");

        assertThat(pod.at("/securityContext/runAsNonRoot").asBoolean()).isTrue();
        assertThat(pod.at("/containers/0/securityContext"))
                .isEqualTo(
                        yaml(
                                "{allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}"));
        assertThat(pod.toString()).doesNotContain("hostPath", "hostNetwork");
        assertThat(secretsOf(pod)).containsExactly("weft-tls");
        assertThat(pod.at("/containers/0/readinessProbe/httpGet/path").asString())
                .isEqualTo("/actuator/health");
        assertThat(set.get("podManagementPolicy").asString()).isEqualTo("Parallel");
        assertThat(pod.at("/affinity/podAntiAffinity").findValues("labelSelector"))
                .containsExactly(own);
        assertThat(objects.get("PodDisruptionBudget/weft-storage").at("/spec/selector"))
                .isEqualTo(own);
        assertThat(objects.get("PodMonitor/weft").findValuesAsString("regex")).containsExactly("storage;(.+)");
        assertThat(objects.get("NetworkPolicy/weft-storage").at("/spec/ingress").findValuesAsString("port"))
                .contains("7400", "7401");
        assertThat(config(core).get("peer").toString()).contains("weft-storage.stored.svc:7400");
        assertBrokerAccepts(
                core.get("ConfigMap/weft-storage").at("/data/weft.yaml").asString());

        deploy("stored", "upgrade", "--reuse-values --set storage.paused=true,image.tag=next");
        deploy("stored", "upgrade", "--reuse-values --set storage.replicas=5");
        Child refused =
                api.run("helm upgrade weft %s --namespace stored --reuse-values --set storage.replicas=1", CHART);
        assertThat(refused.awaitExit()).isOne();
        assertThat(refused.errors()).contains("one alone is no majority");
        assertThat(api.run(
                                "helm upgrade weft %s --namespace stored --reuse-values --set storage.replicas=3 --dry-run=server",
                                CHART)
                        .awaitSuccess()
                        .output())
                .contains("name: weft-shrink", "helm.sh/hook: pre-upgrade");
    }

    private void assertBrokerAccepts(String config) throws IOException {
        String file = Files.writeString(lab.file("storage.yaml"), config).toString();
        ServerSettings settings = ServerSettings.resolve(
                Map.of("config", file, "name", "weft-storage-2", "tls-dir", "/etc/weft/tls"), Map.of());
        assertThat(settings.brokers())
                .map(each -> each.store().orElseThrow())
                .map(store -> store.data() + " " + store.replicas().get(store.self()))
                .containsExactly("/var/lib/weft/default weft-storage-2", "/var/lib/weft/shop weft-storage-2");
    }

    private void restrictedClient() throws GeneralSecurityException {
        JsonNode brokers = deploy("weft", "install", "").get("Secret/weft-tls");
        api.run("kubectl create namespace strict").awaitSuccess();
        api.run("kubectl label namespace strict pod-security.kubernetes.io/enforce=restricted")
                .awaitSuccess();
        api.run("%s billing strict", CHART.resolve("add-client")).awaitSuccess();
        JsonNode secret = api.objects("strict", "secrets").get("Secret/weft-billing");

        assertThat(secret.get("data").propertyNames()).containsExactlyInAnyOrder("ca.crt", "tls.crt", "tls.key");
        assertTrusts(brokers, secret);
        assertTrusts(secret, brokers);
        assertThat(certificate(secret, "tls.crt").getExtendedKeyUsage()).containsExactly(CLIENT_AUTH);
        assertThat(certificate(brokers, "tls.crt").getExtendedKeyUsage()).contains(SERVER_AUTH, CLIENT_AUTH);
        assertThat(certificate(brokers, "tls.crt").getSubjectAlternativeNames())
                .containsExactly(List.of(2, "broker.weft.invalid"));
        assertThat(api.run("%s broker strict", CHART.resolve("add-client")).awaitExit())
                .isEqualTo(2);

        createPodOf("tcp-client.yaml").awaitSuccess();
        Child refused = createPodOf("ipc-client.yaml");
        assertThat(refused.awaitExit()).isOne();
        assertThat(refused.errors()).contains("violates PodSecurity", "hostPath");
    }

    /** Pod Security only warns of a Deployment, and there is no controller here to make its pod. */
    private Child createPodOf(String example) {
        Path file = CHART.resolve("examples").resolve(example);
        JsonNode deployment = JsonMapper.shared()
                .readTree(api.run("kubectl create --namespace strict --filename %s --output json", file)
                        .awaitSuccess()
                        .output());
        Path pod = lab.file(example + ".json");
        JsonMapper.shared()
                .writeValue(
                        pod,
                        Map.of(
                                "apiVersion",
                                "v1",
                                "kind",
                                "Pod",
                                "metadata",
                                Map.of("name", deployment.at("/metadata/name")),
                                "spec",
                                deployment.at(POD)));
        return api.run("kubectl create --namespace strict --filename %s", pod);
    }

    /** Without hooks, whose Jobs would never end here. */
    private JsonNode deploy(String namespace, String verb, String options, Object... arguments) {
        Object[] all = Stream.concat(Stream.of(verb, CHART, namespace), Stream.of(arguments))
                .toArray();
        api.run("helm %s weft %s --namespace %s --create-namespace --no-hooks " + options, all)
                .awaitSuccess();
        return api.objects(namespace, "daemonsets,services,configmaps,secrets");
    }

    private static void assertConfined(JsonNode pod, String added) {
        assertThat(pod.at("/securityContext/runAsNonRoot").asBoolean()).isTrue();
        assertThat(pod.at("/containers/0/securityContext/capabilities/add")).hasToString(added);
        assertThat(pod.at("/initContainers/0/securityContext/capabilities").has("add"))
                .isFalse();
        for (String container : List.of("/initContainers/0", "/containers/0")) {
            JsonNode context = pod.at(container + "/securityContext");
            assertThat(context.at("/capabilities/drop")).hasToString("[\"ALL\"]");
            assertThat(context.get("readOnlyRootFilesystem").asBoolean()).isTrue();
            assertThat(context.get("allowPrivilegeEscalation").asBoolean()).isFalse();
        }
    }

    private static void assertTrusts(JsonNode secret, JsonNode other) throws GeneralSecurityException {
        var trust = new PKIXParameters(Set.of(new TrustAnchor(certificate(secret, "ca.crt"), null)));
        trust.setRevocationEnabled(false);
        CertPath chain =
                CertificateFactory.getInstance("X.509").generateCertPath(List.of(certificate(other, "tls.crt")));
        assertThatNoException()
                .isThrownBy(() -> CertPathValidator.getInstance("PKIX").validate(chain, trust));
    }

    private static List<String> secretsOf(JsonNode object) {
        return object.findValues("secret").stream()
                .map(secret -> secret.get("name").asString())
                .toList();
    }

    private static int limitMib(JsonNode objects) {
        JsonNode limit = objects.get("DaemonSet/weft").at(POD + "/containers/0/resources/limits/memory");
        return Integer.parseInt(limit.asString().replace("Mi", ""));
    }

    private static JsonNode config(JsonNode objects) {
        return yaml(objects.get("ConfigMap/weft").at("/data/weft.yaml").asString())
                .get("weft");
    }

    private static JsonNode yaml(String text) {
        return JsonMapper.shared().valueToTree(new Yaml().load(text));
    }

    static X509Certificate certificate(JsonNode secret, String key) throws GeneralSecurityException {
        byte[] pem = Base64.getDecoder().decode(secret.get("data").get(key).asString());
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(pem));
    }
}
