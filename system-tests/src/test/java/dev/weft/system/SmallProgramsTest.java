package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Short-lived programs, run from their source as a newcomer would write them. */
class SmallProgramsTest {
    private static final String WITHOUT_CLOSE = """
            import dev.weft.client.Weft;
            import reactor.core.publisher.Flux;

            public class Hello {
                public static void main(String[] arguments) {
                    Weft weft = Weft.connect();
                    %s
                }
            }
            """;

    @RegisterExtension
    final Lab lab = new Lab();

    private Host host;

    @BeforeEach
    void startBroker() {
        host = lab.localHost();
        host.broker().awaitLog("ready");
    }

    @Test
    void exitWithoutCloseLosesNoMessage() throws IOException {
        Child sub = host.sub("x", "--raw", "--count", "2000");

        Child program = run(WITHOUT_CLOSE.formatted(
                "for (int i = 0; i < 2000; i++) weft.publish(\"x\", \"a\".repeat(5000).getBytes()).subscribe();"));

        assertThat(sub.awaitSuccess().outputFile()).hasSize(10_000_000);
        assertThat(program.errors()).isEmpty();
    }

    @Test
    void exitInTheMiddleOfAFluxIsReported() throws IOException {
        Child program = run(WITHOUT_CLOSE.formatted("weft.publish(\"x\", Flux.<byte[]>never()).subscribe();"));

        assertThat(program.errors()).contains("its rest is not sent").hasLineCount(1);
    }

    private Child run(String source) throws IOException {
        Path file = Files.writeString(lab.file("Hello.java"), source);
        String sdk = Files.readString(Lab.ROOT.resolve("system-tests/target/sdk.classpath"));
        String java = Host.JDK.resolve("bin/java").toString();
        return host.start("program", List.of(java, Host.ADD_OPENS, "-cp", sdk, file.toString()))
                .awaitSuccess();
    }
}
