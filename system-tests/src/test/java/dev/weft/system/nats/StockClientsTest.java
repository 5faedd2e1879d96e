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

/** The programs in {@code system-tests/clients}, which take the same steps in nats.js, nats.go and libnats. They share one broker. */
@Extended
class StockClientsTest {
    private static final Path SOURCES = Lab.ROOT.resolve("system-tests/clients");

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
                DynamicTest.dynamicTest("nats.js", () -> check("node", "nats", node())),
                DynamicTest.dynamicTest("nats.js over WebSocket", () -> check("socket", "ws", node())),
                DynamicTest.dynamicTest("nats.go", () -> check("go", "nats", go())),
                DynamicTest.dynamicTest("libnats", () -> check("c", "nats", c())));
    }

    private void check(String name, String scheme, List<String> program) {
        String url = broker.errors().replaceAll("(?s).* (" + scheme + "://[\\d.:]+).*", "$1");
        Child client = host.start(
                name, Stream.concat(program.stream(), Stream.of(url, name)).toList());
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

    private static List<String> node() {
        Prerequisites.require(Files.exists(SOURCES.resolve("node_modules")), "'npm ci' has not run in " + SOURCES);
        return List.of("node", SOURCES + "/client.mjs");
    }

    private List<String> go() {
        String libraries = System.getenv().getOrDefault("GOPATH", "/usr/share/gocode");
        Prerequisites.requireProgram("go");
        Prerequisites.require(
                Files.exists(Path.of(libraries, "src/github.com/nats-io/nats.go")), "nats.go is not in " + libraries);
        String program = lab.file("go-client").toString();
        host.run("env", "GO111MODULE=off", "GOPATH=" + libraries, "go", "build", "-o", program, SOURCES + "/client.go");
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
