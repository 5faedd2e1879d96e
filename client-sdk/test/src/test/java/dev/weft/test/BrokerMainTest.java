package dev.weft.test;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** In JVMs of their own, without Spring or JUnit. Another system's name takes Weft's branches for it, on this kernel. */
@Timeout(60)
class BrokerMainTest {
    private static final String OPENS = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";

    private final List<Process> started = new ArrayList<>();

    @TempDir
    Path directory;

    @AfterEach
    void stop() {
        started.forEach(Process::destroyForcibly);
    }

    @Test
    void servesFromASmallHeapInTheTemporaryDirectoryOfAMacAndTidiesUp() throws Exception {
        Process broker = start(
                OPENS, "-Xmx64m", "-Dos.name=Mac OS X", "-Djava.io.tmpdir=" + directory, BrokerMain.class.getName());
        String url = "ipc://" + directory.toRealPath().resolve("weft");

        assertThat(broker.errorReader().readLine()).endsWith("ready at " + url);
        Exchange.assertServes(url);

        broker.destroy();
        broker.waitFor();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void onWindowsItTakesTcpAndRefusesIpc() throws Exception {
        String windows = "-Dos.name=Windows 11";
        Process tcp = start(OPENS, windows, BrokerMain.class.getName(), "tcp://127.0.0.1:0");
        Process ipc = start(OPENS, windows, BrokerMain.class.getName(), "ipc://" + directory);

        Exchange.assertServes(tcp.errorReader().readLine().replaceAll(".* ready at ", ""));
        assertFails(ipc, "Windows", "tcp://127.0.0.1:7400");
    }

    @Test
    void namesTheMissingFlag() throws Exception {
        assertFails(
                start(BrokerMain.class.getName(), "ipc://" + directory),
                "--add-opens java.base/jdk.internal.misc=ALL-UNNAMED");
    }

    private static void assertFails(Process process, String... words) throws InterruptedException {
        assertThat(process.errorReader().lines()).singleElement().asString().contains(words);
        assertThat(process.waitFor()).isEqualTo(1);
    }

    private Process start(String... arguments) throws IOException {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.matches(".*org.(springframework|junit).*"))
                .collect(Collectors.joining(File.pathSeparator));
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath));
        command.addAll(List.of(arguments));
        var builder = new ProcessBuilder(command);
        builder.environment().keySet().removeAll(List.of("WEFT_URL", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        Process process = builder.start();
        started.add(process);
        return process;
    }
}
