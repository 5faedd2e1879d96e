package dev.weft.system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Jdk17;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Follows the tutorial on JDK 17, with its own files, in a directory outside the sources. */
@Order(1)
class TutorialTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path project;

    private Page tutorial;
    private Path jdk;

    @BeforeEach
    void read() throws IOException {
        tutorial = Page.read("docs/start/tutorial.md");
        jdk = Jdk17.require();
        assertThat(tutorial.texts("xml"))
                .as("the pom, the test's dependencies and flag, and the probes")
                .hasSize(4);
    }

    @Test
    void theServiceWaitsForItsBrokerAndServesButNotWithoutTheManifestEntry() throws IOException {
        Path jar = build(tutorial.texts("xml").getFirst(), false);
        Host host = lab.localHost();

        Child service = start(host, jar).awaitOutput("Weft has no broker").awaitOutput("using Java 17");
        service.awaitOutput("Started Greeter");
        host.broker("--data", lab.file("data").toString());
        service.awaitOutput("Weft is connected");
        follow(host, tutorial.texts("console").getFirst());
        awaitLines(service, tutorial.texts("text").getFirst());
        follow(host, tutorial.texts("console").get(1));

        service.awaitOutput("Guest book: Grace in rome").signal("TERM").awaitExit();
        follow(host, tutorial.texts("console").getLast());
        Child again = start(host, jar).awaitOutput("Started Greeter");
        awaitLines(again, tutorial.texts("text").getLast());
        assertThat(again.output()).doesNotContain("has arrived", "Grace");

        Child without = start(host, withoutAddOpens(jar));
        assertThat(without.awaitExit()).isEqualTo(1);
        assertThat(without.output()).contains("--add-opens java.base/jdk.internal.misc=ALL-UNNAMED");
    }

    @Test
    @Extended
    void withProbesItIsReadyOnlyOnceItHasABroker() throws IOException {
        List<String> xml = tutorial.texts("xml");
        Path jar = build(xml.getFirst().replace("</dependencies>", xml.getLast() + "</dependencies>"), false);
        Host host = lab.segment().host("a");

        start(host, jar).awaitOutput("Started Greeter");
        assertThat(host.http("/actuator/health/readiness").status()).isEqualTo(503);
        assertThat(host.http("/actuator/health/liveness").status()).isEqualTo(200);

        host.broker("--data", lab.file("data").toString()).awaitLog("ready");
        Wait.patiently("readiness")
                .until(() -> host.http("/actuator/health/readiness").status() == 200);
        assertThat(host.weft("request", "greet", "{\"name\":\"Ada\"}")
                        .awaitSuccess()
                        .output())
                .contains("Hello, Ada");
    }

    @Test
    @Extended
    void itsTestPassesUnderMaven() throws IOException {
        List<String> xml = tutorial.texts("xml");

        build(xml.getFirst().replace("</dependencies>", xml.get(1) + "</dependencies>" + xml.get(2)), true);

        assertThat(project.resolve("target/surefire-reports/greeter.ReceptionTest.txt"))
                .content()
                .contains("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0");
    }

    private static void follow(Host host, String console) {
        for (String step : console.substring(2).split("(?m)^\\$ ")) {
            String[] commandAndOutput = step.split("\n", 2);
            Child command = host.start("step", List.of("sh", "-c", "\"$0\"/" + commandAndOutput[0], Lab.ROOT + ""));
            assertThat(command.awaitSuccess().output()).isEqualTo(commandAndOutput[1]);
        }
    }

    /** The service has all of the tutorial's listeners from the start, so the lines of others may come between. */
    private static void awaitLines(Child service, String lines) {
        lines.lines().forEach(service::awaitOutput);
        assertThat(service.output().lines()).containsSubsequence(lines.lines().toList());
    }

    /** Maven can stay offline, since building the shop has fetched the same plugins and libraries, except for tests. */
    private Path build(String pom, boolean withTest) throws IOException {
        Files.writeString(project.resolve("pom.xml"), pom);
        for (Source source : Source.of(tutorial)) {
            if (source.isTest() && !withTest) {
                continue;
            }
            Path file = project.resolve((source.isTest() ? "src/test/java/" : "src/main/java/")
                    + source.className().replace('.', '/') + ".java");
            Files.createDirectories(file.getParent());
            Files.writeString(file, source.getCharContent(true));
        }
        String maven = Prerequisites.requireProgram("mvn").toString();
        String repository = "-Dmaven.repo.local=" + Installation.create(lab.file("repository"));
        lab.localHost()
                .with("JAVA_HOME", jdk.toString())
                .with("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
                .start(
                        "mvn",
                        List.of(
                                maven,
                                withTest ? "--no-transfer-progress" : "--offline",
                                "-B",
                                repository,
                                "-f",
                                project + "/pom.xml",
                                "package"))
                .awaitSuccess();
        return project.resolve("target/greeter-1.0.jar");
    }

    private Child start(Host host, Path jar) {
        return host.java(jdk, "greeter", "-jar", jar.toString());
    }

    private Path withoutAddOpens(Path jar) throws IOException {
        Path copy = Files.copy(jar, project.resolve("without.jar"));
        try (FileSystem files = FileSystems.newFileSystem(copy)) {
            Path manifest = files.getPath("META-INF/MANIFEST.MF");
            Files.writeString(manifest, Files.readString(manifest).replaceAll("Add-Opens: .*\\R", ""));
        }
        return copy;
    }
}
