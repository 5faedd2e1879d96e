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
import java.nio.file.Path;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A service passes {@code process-aot}, and runs from the generated code. */
@Order(1)
@Extended
class AotTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @ParameterizedTest
    @EnumSource
    void clientsListenersTheOutboxTheBinderAndHealthWork(SpringBoot boot, @TempDir Path directory) throws IOException {
        Path jar = new Project(lab, directory, boot)
                .copy("system-tests/services/ahead")
                .build()
                .file("target/ahead-1.0.jar");
        Host host = lab.segment().host("a");
        host.broker("--data", lab.file("data").toString()).awaitLog("ready");

        Child service = host.java(
                        Jdk17.require(), "ahead", Host.ADD_OPENS, "-Dspring.aot.enabled=true", "-jar", jar.toString())
                .awaitOutput("v" + boot.version)
                .awaitOutput("Starting AOT-processed Ahead")
                .awaitOutput("Started Ahead");

        assertThat(host.weft("request", "buy.wool", "2").awaitSuccess().output())
                .isEqualTo("{\"cents\":240}\n");
        service.awaitOutput("Paid 240 in message 1");
        host.weft("pub", "payments", "{\"cents\":-1}").awaitSuccess();
        service.awaitOutput("must be greater than 0");
        assertThat(host.http("/actuator/health/weft").body()).contains("UP", host.url());
        assertThat(host.http("/actuator/health/binders/weft").body()).contains("UP");
        assertThat(host.http("/actuator/weftlisteners").body()).contains("ahead.Ahead.onPayment");
        assertThat(host.http(
                                "/actuator/weftlisteners/ahead.Ahead.onPayment",
                                "-H",
                                "content-type: application/json",
                                "-d",
                                "{\"state\":\"PAUSED\"}")
                        .body())
                .contains("PAUS");
        assertThat(host.http("/actuator/metrics/weft.outbox.messages").status()).isEqualTo(200);
    }
}
