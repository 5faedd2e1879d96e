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
        assertThat(tutorial.texts("xml")).as("the pom, and the probes").hasSize(2);
    }

    @Test
    void theServiceWaitsForItsBrokerAndServesButNotWithoutTheManifestEntry() throws IOException {
        Path jar = build(tutorial.texts("xml").getFirst());
        Host host = lab.localHost();

        Child service = start(host, jar).awaitOutput("Weft has no broker").awaitOutput("using Java 17");
        service.awaitOutput("Started Greeter");
        host.broker();
        service.awaitOutput("Weft is connected");
        for (String step : tutorial.texts("console").getFirst().substring(2).split("(?m)^\\$ ")) {
            String[] commandAndOutput = step.split("\n", 2);
            Child command = host.start("step", List.of("sh", "-c", "\"$0\"/" + commandAndOutput[0], Lab.ROOT + ""));
            assertThat(command.awaitSuccess().output()).isEqualTo(commandAndOutput[1]);
        }
        service.awaitOutput(tutorial.texts("text").getFirst());

        Child without = start(host, withoutAddOpens(jar));
        assertThat(without.awaitExit()).isEqualTo(1);
        assertThat(without.output()).contains("--add-opens java.base/jdk.internal.misc=ALL-UNNAMED");
    }

    @Test
    @Extended
    void withProbesItIsReadyOnlyOnceItHasABroker() throws IOException {
        List<String> xml = tutorial.texts("xml");
        Path jar = build(xml.getFirst().replace("</dependencies>", xml.getLast() + "</dependencies>"));
        Host host = lab.segment().host("a");

        start(host, jar).awaitOutput("Started Greeter");
        assertThat(host.http("/actuator/health/readiness").status()).isEqualTo(503);
        assertThat(host.http("/actuator/health/liveness").status()).isEqualTo(200);

        host.broker().awaitLog("ready");
        Wait.patiently("readiness")
                .until(() -> host.http("/actuator/health/readiness").status() == 200);
        assertThat(host.weft("request", "greet", "{\"name\":\"Ada\"}")
                        .awaitSuccess()
                        .output())
                .contains("Hello, Ada");
    }

    /** Maven can stay offline, since building the shop has fetched the same plugins and libraries. */
    private Path build(String pom) throws IOException {
        Files.writeString(project.resolve("pom.xml"), pom);
        for (Source source : Source.of(tutorial)) {
            Path file = project.resolve("src/main/java/" + source.className().replace('.', '/') + ".java");
            Files.createDirectories(file.getParent());
            Files.writeString(file, source.getCharContent(true));
        }
        String maven = Prerequisites.requireProgram("mvn").toString();
        String repository = "-Dmaven.repo.local=" + Installation.create(lab.file("repository"));
        lab.localHost()
                .with("JAVA_HOME", jdk.toString())
                .with("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
                .start("mvn", List.of(maven, "--offline", "-B", repository, "-f", project + "/pom.xml", "package"))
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
