package dev.weft.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A service in a JVM of its own, with only what it inherits from the starter. */
@Tag(WithBroker.SPRING_BOOT_4) // for the class path that it reads
class ProcessTest extends WithBroker {
    private final List<Process> processes = new ArrayList<>();

    @AfterEach
    void stopProcesses() {
        processes.forEach(Process::destroyForcibly);
    }

    @Test
    void serviceInheritsNoBrokerDriverOrWebServer() throws IOException {
        try (var loader = new URLClassLoader(inherited().toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThat(loader.getResource("dev/weft/client/Weft.class")).isNotNull();
            assertThat(List.of(
                            "dev/weft/broker/Broker",
                            "io/aeron/driver/MediaDriver",
                            "org/springframework/boot/web/server/WebServer",
                            "org/springframework/web/client/RestClient",
                            "io/netty/channel/Channel",
                            "jakarta/servlet/Servlet"))
                    .allSatisfy(name ->
                            assertThat(loader.getResource(name + ".class")).isNull());
        }
    }

    @Test
    void startWithoutTheFlagNamesIt(@TempDir Path directory) throws Exception {
        Process process = start(directory, false);

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                .contains(
                        "APPLICATION FAILED TO START",
                        "--add-opens java.base/jdk.internal.misc=ALL-UNNAMED",
                        "<Add-Opens>java.base/jdk.internal.misc</Add-Opens>")
                .doesNotContain("\tat ");
        assertThat(process.waitFor()).isEqualTo(1);
    }

    @Test
    void jarNeedsNoFlagOutlivesMainAndFinishesItsRequestsAtSigterm(@TempDir Path directory) throws Exception {
        Process process = start(directory, true);
        BufferedReader output = process.inputReader();
        assertThat(output.readLine()).isEqualTo("main is done");
        assertThat(process.waitFor(300, TimeUnit.MILLISECONDS)).isFalse();

        CompletableFuture<Message> reply =
                outside.request("last", Payload.of("[\"words\"]")).toFuture();
        assertThat(output.readLine()).isEqualTo("begun");
        CompletableFuture<List<String>> replies = outside.requestStream("lasting", Payload.of(""))
                .map(Message::text)
                .collectList()
                .toFuture();
        assertThat(output.readLine()).isEqualTo("begun");
        process.toHandle().destroy();

        assertThat(reply.get().text()).isEqualTo("[\"words\"]");
        assertThat(replies.get()).containsExactly("first", "second");
        assertThat(output.lines()).isEmpty();
        assertThat(process.waitFor()).isEqualTo(143);
    }

    private Process start(Path directory, boolean opens) throws IOException {
        var manifest = new Manifest();
        Attributes entries = manifest.getMainAttributes();
        entries.putValue("Manifest-Version", "1.0");
        entries.putValue("Main-Class", PlainService.class.getName());
        List<URL> path = inherited();
        path.add(Path.of("target/test-classes").toUri().toURL());
        entries.putValue("Class-Path", path.stream().map(URL::toString).collect(Collectors.joining(" ")));
        if (opens) {
            entries.putValue("Add-Opens", "java.base/jdk.internal.misc");
        }
        Path jar = directory.resolve("service.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-jar",
                        jar.toString(),
                        "--spring.main.banner-mode=off",
                        "--weft.url=" + broker.url())
                .redirectErrorStream(true)
                .start();
        processes.add(process);
        // Reading its output cannot be interrupted, so a process that hangs is ended.
        CompletableFuture.delayedExecutor(50, TimeUnit.SECONDS).execute(process::destroyForcibly);
        return process;
    }

    private static List<URL> inherited() throws IOException {
        var urls = new ArrayList<>(List.of(Path.of("target/classes").toUri().toURL()));
        for (String entry :
                Files.readString(Path.of("target/service.classpath")).split(File.pathSeparator)) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        return urls;
    }
}
