package dev.weft.system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Jdk17;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Project;
import dev.weft.system.lab.SpringBoot;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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
        // Maven can stay offline, since building the shop has fetched the same plugins and libraries.
        followWith(SpringBoot.V4, "--offline");
    }

    @Test
    @Extended
    void itWorksOnSpringBoot3() throws IOException {
        assertThat(tutorial.text()).contains("`" + SpringBoot.V3.version + "`");
        followWith(SpringBoot.V3);
    }

    private void followWith(SpringBoot boot, String... options) throws IOException {
        Path jar = build(boot, tutorial.texts("xml").getFirst(), false, options);
        Host host = lab.localHost();

        Child service = start(host, jar).awaitOutput("Weft has no broker").awaitOutput("using Java 17");
        service.awaitOutput("Started Greeter").awaitOutput("(v" + boot.version + ")");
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

    @ParameterizedTest
    @EnumSource
    @Extended
    void withProbesItIsReadyOnlyOnceItHasABroker(SpringBoot boot) throws IOException {
        List<String> xml = tutorial.texts("xml");
        Path jar = build(boot, xml.getFirst().replace("</dependencies>", xml.getLast() + "</dependencies>"), false);
        Host host = lab.segment().host("a");

        List<String> arguments = boot == SpringBoot.V3 ? tutorial.find("`(--management[^`]*)`") : List.of();
        start(host, jar, arguments.toArray(String[]::new)).awaitOutput("Started Greeter");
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

    @ParameterizedTest
    @EnumSource
    @Extended
    void itsTestPassesUnderMaven(SpringBoot boot) throws IOException {
        List<String> xml = tutorial.texts("xml");

        build(boot, xml.getFirst().replace("</dependencies>", xml.get(1) + "</dependencies>" + xml.get(2)), true);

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

    private Path build(SpringBoot boot, String pom, boolean withTest, String... options) throws IOException {
        Project greeter = new Project(lab, project, boot).write("pom.xml", pom);
        for (Source source : Source.of(tutorial)) {
            if (withTest || !source.isTest()) {
                greeter.write(
                        (source.isTest() ? "src/test/java/" : "src/main/java/")
                                + source.className().replace('.', '/') + ".java",
                        source.getCharContent(true));
            }
        }
        return greeter.build(options).file("target/greeter-1.0.jar");
    }

    private Child start(Host host, Path jar, String... arguments) {
        return host.java(
                jdk,
                "greeter",
                Stream.concat(Stream.of("-jar", jar.toString()), Stream.of(arguments))
                        .toArray(String[]::new));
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
