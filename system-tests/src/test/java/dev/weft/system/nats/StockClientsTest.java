package dev.weft.system.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The programs in {@code system-tests/clients}, which take the same steps in nats.js, nats.go and libnats. Those of a test share one broker. */
@Extended
class StockClientsTest {
    private static final Path SOURCES = Lab.ROOT.resolve("system-tests/clients");
    private static final int WRONG_LAST_SEQUENCE = 10071;

    @RegisterExtension
    final Lab lab = new Lab();

    private Host host;
    private Child broker;

    @TestFactory
    Stream<DynamicTest> eachTalksToTheSdkAndComesBackAfterAStall() {
        host = lab.localHost();
        broker = host.broker(
                        "--insecure", "--nats", "127.0.0.1:0", "--nats-websocket", "127.0.0.1:0", "--stall-limit", "2s")
                .awaitLog("ready");
        host.weft("reply", "sdk.echo", "--echo").awaitLog("subscribed");
        return Stream.of(
                DynamicTest.dynamicTest("nats.js", () -> check("node", "nats", node("client.mjs"))),
                DynamicTest.dynamicTest("nats.js over WebSocket", () -> check("socket", "ws", node("client.mjs"))),
                DynamicTest.dynamicTest("nats.go", () -> check("go", "nats", go("client.go"))),
                DynamicTest.dynamicTest("libnats", () -> check("c", "nats", c())));
    }

    @TestFactory
    Stream<DynamicTest> eachUsesJetStream() {
        host = lab.localHost();
        broker = host.broker(
                        "--insecure",
                        "--nats",
                        "127.0.0.1:0",
                        "--data",
                        lab.file("data").toString())
                .awaitLog("ready");
        return Stream.of(
                DynamicTest.dynamicTest("nats.js, streams", () -> checkStreams("node", node("jetstream.mjs"))),
                DynamicTest.dynamicTest(
                        "nats.js, key-value",
                        () -> checkValues(node("jetstream.mjs"), "get colour 4 DEL ''", "missing null")),
                DynamicTest.dynamicTest("nats.js, objects", () -> checkObjects(node("jetstream.mjs"))),
                DynamicTest.dynamicTest("nats.go, streams", () -> checkStreams("go", go("jetstream.go"))),
                DynamicTest.dynamicTest(
                        "nats.go, key-value", () -> checkValues(go("jetstream.go"), "deleted true", "missing true")));
    }

    private void checkStreams(String name, List<String> program) {
        assertThat(output(program, "streams"))
                .containsExactly(
                        "published a " + name + " 1 false",
                        "published b " + name + " 2 false",
                        "published a " + name + " 1 true",
                        "published c " + name + " 3 false",
                        "stale " + WRONG_LAST_SEQUENCE,
                        "pulled 1 " + name + ".orders.eu a 1",
                        "pulled 2 " + name + ".orders.us b 1",
                        "pulled 3 " + name + ".orders.eu c 1",
                        "again 2 " + name + ".orders.us b 2",
                        "floor 3 unacknowledged 0 pending 0",
                        "ordered 1 " + name + ".orders.eu a 1",
                        "ordered 3 " + name + ".orders.eu c 1",
                        "ordered 4 " + name + ".orders.eu d 1");
    }

    /** The clients differ in what a get gives for a key that was deleted, and for one that never was. */
    private void checkValues(List<String> program, String deleted, String missing) {
        assertThat(output(program, "values"))
                .containsExactly(
                        "put 1",
                        "create 2 " + WRONG_LAST_SEQUENCE,
                        "update 3 " + WRONG_LAST_SEQUENCE,
                        "get colour 3 PUT 'green'",
                        deleted,
                        missing,
                        "keys size",
                        "create 5",
                        "history colour 1 PUT 'red'",
                        "history colour 3 PUT 'green'",
                        "history colour 4 DEL ''",
                        "history colour 5 PUT 'black'",
                        "watch colour 1 PUT 'red'",
                        "watch size 2 PUT 'small'",
                        "watch colour 3 PUT 'green'",
                        "watch colour 4 DEL ''",
                        "watch colour 5 PUT 'black'");
    }

    private void checkObjects(List<String> program) {
        assertThat(output(program, "objects"))
                .containsExactly(
                        "put 3000000 chunks 23 stored 23 digest true",
                        "same bytes true",
                        "put 300000 chunks 3 stored 3 digest true",
                        "same bytes true",
                        "list film 300000",
                        "deleted null stored 0");
    }

    private List<String> output(List<String> program, String part) {
        return start(program, "nats", part).awaitSuccess().output().lines().toList();
    }

    private Child start(List<String> program, String scheme, String argument) {
        String url = broker.errors().replaceAll("(?s).* (" + scheme + "://[\\d.:]+).*", "$1");
        return host.start(
                argument,
                Stream.concat(program.stream(), Stream.of(url, argument)).toList());
    }

    private void check(String name, String scheme, List<String> program) {
        Child client = start(program, scheme, name);
        assertThat(client.awaitOutput("ready").output().lines())
                .containsExactly(
                        "message " + name + ".news.today hello red blue",
                        "jobs 0123456789",
                        "reply ping blue", // The SDK shows the last value of a repeated name.
                        "no responders",
                        "ready");

        try (Weft sdk = Weft.connect(host.url())) {
            assertThat(greet(sdk, name)).isEqualTo("hello ann");
            stall(client, sdk, name);
            assertThat(client.awaitOutput("reconnected").output()).endsWith("ready\ndisconnected\nreconnected\n");
            assertThat(greet(sdk, name)).isEqualTo("hello ann");
        }
    }

    private static String greet(Weft sdk, String name) {
        return sdk.request(name + ".greet", Payload.of("ann"))
                .block(Wait.PATIENCE)
                .text();
    }

    /** Stops the client, and sends to it until the broker has given up on it. */
    private void stall(Child client, Weft sdk, String name) {
        int logged = broker.errors().length();
        client.signal("STOP");
        Disposable flood = Mono.defer(() -> sdk.publish(name + ".flood", Payload.of(new byte[64 << 10])))
                .repeat()
                .subscribeOn(Schedulers.boundedElastic())
                .subscribe();
        try {
            Wait.patiently("the stall of " + name)
                    .until(() -> broker.errors().substring(logged).contains("stall-limit"));
        } finally {
            flood.dispose();
            client.signal("CONT");
        }
    }

    private static List<String> node(String source) {
        Prerequisites.require(Files.exists(SOURCES.resolve("node_modules")), "'npm ci' has not run in " + SOURCES);
        return List.of("node", SOURCES + "/" + source);
    }

    private List<String> go(String source) {
        String libraries = System.getenv().getOrDefault("GOPATH", "/usr/share/gocode");
        Prerequisites.requireProgram("go");
        Prerequisites.require(
                Files.exists(Path.of(libraries, "src/github.com/nats-io/nats.go")), "nats.go is not in " + libraries);
        String program = lab.file("go-client").toString();
        host.run("env", "GO111MODULE=off", "GOPATH=" + libraries, "go", "build", "-o", program, SOURCES + "/" + source);
        return List.of(program);
    }

    private List<String> c() {
        Prerequisites.requireProgram("cc");
        Prerequisites.require(Files.exists(Path.of("/usr/include/nats/nats.h")), "libnats-dev is not installed");
        String program = lab.file("c-client").toString();
        host.run("cc", "-Wall", "-Werror", "-o", program, SOURCES + "/client.c", "-lnats");
        return List.of(program);
    }
}
