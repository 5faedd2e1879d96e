package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Jdk17;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients follow their broker's name to a new address, in JVMs that would keep the old one for ever. */
@Extended
class MovedBrokerTest {
    private static final String SERVICE = """
            import dev.weft.client.Weft;

            public class Follower {
                public static void main(String[] arguments) {
                    Weft.connect().events().doOnNext(event -> System.out.println(event.type() + " " + event.broker())).blockLast();
                }
            }
            """;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void theCommandAndAServiceOnJava17FindTheNewAddress() throws IOException {
        Host first = lab.segment().host("first");
        Host second = first.twin("second");
        Child leaving =
                first.broker("--insecure", "--listen", "tcp://127.0.0.2:7400").awaitLog("ready");
        second.broker("--insecure", "--listen", "tcp://127.0.0.3:7400").awaitLog("ready");
        Path names = Files.writeString(lab.file("hosts"), "127.0.0.2 broker\n");
        String flags =
                "-Djdk.net.hosts.file=" + names + " -Dsun.net.inetaddr.ttl=-1 -Dsun.net.inetaddr.negative.ttl=-1";
        Host clients = first.with("WEFT_URL", "tcp://broker:7400").with("JDK_JAVA_OPTIONS", flags);
        Child command = clients.weft("reply", "ping", "pong");
        Child service = clients.java(
                        Jdk17.require(),
                        "service",
                        Host.ADD_OPENS,
                        "-cp",
                        Files.readString(Lab.ROOT.resolve("system-tests/target/sdk.classpath")),
                        Files.writeString(lab.file("Follower.java"), SERVICE).toString())
                .awaitOutput("CONNECTED first");
        awaitPong(first);

        leaving.kill();
        Files.writeString(names, "127.0.0.3 broker\n");

        service.awaitOutput("CONNECTED second");
        awaitPong(second);
        assertThat(command.isAlive()).isTrue();
    }

    private static void awaitPong(Host host) {
        Wait.patiently("the responder at " + host.name())
                .until(() -> host.weft("request", "ping", "").awaitExit() == 0);
    }
}
