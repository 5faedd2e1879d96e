package dev.weft.system.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Jdk17;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Project;
import dev.weft.system.lab.SpringBoot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Extended
class VersionMismatchTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void onSpringBoot3TheBinderNamesTheBomThatIsMissing(@TempDir Path directory) throws IOException {
        Project project = new Project(lab, directory, SpringBoot.V3).copy("system-tests/services/ahead");
        String pom = Files.readString(project.file("pom.xml"));
        project.write("pom.xml", pom.replaceAll("(?s)<dependencyManagement>.*</dependencyManagement>", ""))
                .build("-Dspring-boot.aot.skip");

        Child service = lab.segment()
                .host("a")
                .java(
                        Jdk17.require(),
                        "ahead",
                        Host.ADD_OPENS,
                        "-jar",
                        project.file("target/ahead-1.0.jar").toString());

        assertThat(service.awaitExit()).isOne();
        assertThat(service.output() + service.errors()).contains("Weft's binder", "spring-cloud-dependencies");
    }
}
