package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.services.Receiver;
import dev.weft.system.services.Sender;
import dev.weft.system.services.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Services need only Java 17. The broker and the build need 25, and say so. */
class JdkTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void servicesRunOnJava17() throws IOException {
        Path jdk = requireJdk17();
        Host host = lab.localHost();
        host.broker().awaitLog("ready");
        List<String> flags = List.of(Host.ADD_OPENS);

        Child receiver = host.service(jdk, flags, Receiver.class, 1, "small:max", "large:max");
        receiver.awaitLog("subscribed on Java 17");
        Child sender = host.service(jdk, flags, Sender.class, 1, "small:64:20000", "large:2000000:10");
        sender.awaitLog("publishing on Java 17").awaitCount("small", 10_000);
        sender.awaitCount("large", 3);
        sender.cue().awaitSuccess();

        for (String subject : List.of("small", "large")) {
            assertThat(receiver.awaitCount(subject, sender.count(subject))).isEqualTo(sender.count(subject));
        }
        // Its main method returns, so the JVM ends only if the SDK leaves no thread that keeps it alive.
        assertThat(receiver.cue().cue().awaitSuccess().errors().lines())
                .as("the SDK prints nothing")
                .hasSize(1);
    }

    @Test
    void openMxOnJava17SaysWhichJavaItNeeds() throws IOException {
        Host host = lab.localHost().withOpenMx("omx://nosuch0");

        Child service = host.service(requireJdk17(), List.of(Host.ADD_OPENS), Receiver.class, 1, "a:max");

        assertThat(Outcomes.onlyErrorLine(service, Service.SDK_ERROR))
                .contains("omx://nosuch0", "on Java 17", "needs Java 25", "tcp");
    }

    @Test
    void launcherWithoutAJdk25SaysHowToGetOne() throws IOException {
        Child launcher = hostWithOldJdkOnly().weft("demo");

        assertThat(Outcomes.onlyErrorLine(launcher, 1)).contains("JDK 25", "adoptium.net", "JAVA_HOME");
    }

    @Test
    void buildWithoutAJdk25SaysHowToGetOne() throws IOException {
        String maven = Prerequisites.requireProgram("mvn").toString();
        String repository = "-Dmaven.repo.local=" + System.getProperty("localRepository");
        String pom = Lab.ROOT.resolve("pom.xml").toString();

        Child build = hostWithOldJdkOnly()
                .start("mvn", List.of(maven, "--offline", "-B", "-N", repository, "-f", pom, "verify"));

        assertThat(build.awaitExit()).isEqualTo(1);
        assertThat(build.output() + build.errors()).contains("no JDK 25", "adoptium.net", "JAVA_HOME");
    }

    private Host hostWithOldJdkOnly() throws IOException {
        return lab.localHost()
                .with("WEFT_JDK_PATH", findJdk17().orElse(lab.file("no-jdk")).toString());
    }

    private static Path requireJdk17() throws IOException {
        Optional<Path> jdk = findJdk17();
        Prerequisites.require(jdk.isPresent(), "no JDK 17 is in JAVA_HOME, /usr/lib/jvm or beside the JDK 25");
        return jdk.orElseThrow();
    }

    private static Optional<Path> findJdk17() throws IOException {
        List<Path> homes = new ArrayList<>();
        Optional.ofNullable(System.getenv("JAVA_HOME")).map(Path::of).ifPresent(homes::add);
        for (Path parent : List.of(Host.JDK.getParent(), Path.of("/usr/lib/jvm"))) {
            if (Files.isDirectory(parent)) {
                try (Stream<Path> list = Files.list(parent)) {
                    list.sorted().forEach(homes::add);
                }
            }
        }
        for (Path home : homes) {
            Path release = home.resolve("release");
            if (Files.isReadable(release) && Files.readString(release).contains("JAVA_VERSION=\"17")) {
                return Optional.of(home);
            }
        }
        return Optional.empty();
    }
}
