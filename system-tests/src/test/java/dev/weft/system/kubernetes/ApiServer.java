package dev.weft.system.kubernetes;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A kube-apiserver with its etcd, on loopback. It has no controllers and no nodes, so no pod runs. */
final class ApiServer {
    private final Host host;

    ApiServer(Lab lab) throws IOException, GeneralSecurityException {
        List.of("etcd", "kube-apiserver", "kubectl", "helm", "openssl").forEach(Prerequisites::requireProgram);
        Path home = Files.createDirectory(lab.file("kubernetes"));
        // Most of these programs' time would otherwise go to collecting garbage.
        host = lab.localHost().with("GOGC", "800").with("HOME", home.toString()).with("KUBECONFIG", home + "/config");
        String token = UUID.randomUUID().toString();
        Path tokens = Files.writeString(home.resolve("tokens"), token + ",admin,admin,system:masters\n");
        Path key = Files.writeString(home.resolve("accounts.key"), newKey());
        String etcd = "http://127.0.0.1:" + freePort();
        run(
                "etcd --data-dir %s --listen-client-urls %s --advertise-client-urls %2$s --listen-peer-urls http://127.0.0.1:0",
                host.directory(), etcd);
        int port = freePort();
        Child server = run(
                "kube-apiserver --etcd-servers %s --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port %s"
                        + " --endpoint-reconciler-type none --cert-dir %s --token-auth-file %s --service-account-issuer weft"
                        + " --service-account-key-file %s --service-account-signing-key-file %5$s"
                        + " --service-cluster-ip-range 203.0.113.0/24 --disable-admission-plugins ServiceAccount",
                etcd, port, home, tokens, key);
        Files.writeString(home.resolve("config"), """
                clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: apiserver.crt}}]
                users: [{name: test, user: {token: "%s"}}]
                contexts: [{name: test, context: {cluster: test, user: test}}]
                current-context: test
                """.formatted(port, token));
        server.awaitLog("Serving securely");
        Wait.patiently("the API server")
                .until(() -> run("kubectl get --raw /readyz").awaitExit() == 0);
    }

    /** Starts a command. Its words are split before they are formatted, so an argument may have spaces. */
    Child run(String command, Object... arguments) {
        List<String> words =
                List.of(command.replace(' ', '\0').formatted(arguments).split("\0"));
        return host.start(Path.of(words.getFirst()).getFileName().toString(), words);
    }

    /** Returns the objects of some kinds, by {@code Kind/name}. */
    JsonNode objects(String namespace, String kinds) {
        var byName = JsonMapper.shared().createObjectNode();
        JsonMapper.shared()
                .readTree(run("kubectl get %s --namespace %s --output json", kinds, namespace)
                        .awaitSuccess()
                        .output())
                .get("items")
                .forEach(item -> byName.set(
                        item.get("kind").asString() + "/"
                                + item.at("/metadata/name").asString(),
                        item));
        return byName;
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private static String newKey() throws GeneralSecurityException {
        var generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        return "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
                .formatted(Base64.getMimeEncoder()
                        .encodeToString(generator.generateKeyPair().getPrivate().getEncoded()));
    }
}
