package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Jdk17;
import dev.weft.system.lab.Lab;
import dev.weft.system.services.Receiver;
import dev.weft.system.services.Sender;
import dev.weft.system.services.Service;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Services need only Java 17. The broker and the build need 25, and say so. */
class JdkTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void servicesRunOnJava17() throws IOException {
        Path jdk = Jdk17.require();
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

        Child service = host.service(Jdk17.require(), List.of(Host.ADD_OPENS), Receiver.class, 1, "a:max");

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
                .with("WEFT_JDK_PATH", Jdk17.find().orElse(lab.file("no-jdk")).toString());
    }
}
