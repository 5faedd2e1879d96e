package dev.weft.benchmarks.peers;

import dev.weft.harness.bench.BenchException;
import dev.weft.harness.bench.Servers;
import dev.weft.harness.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** One Kafka node on loopback, of the client's version. Maven fetches its jars when it is first needed. */
public final class KafkaServer {
    private static final Path MODULE =
            Path.of(System.getProperty("weft.root", "."), "benchmarks").toAbsolutePath();

    /** The heap and the collector are those of Kafka's own start script. */
    private static final List<String> FLAGS = List.of(
            "-Xms1g",
            "-Xmx1g",
            "-XX:+UseG1GC",
            "-XX:MaxGCPauseMillis=20",
            "-XX:InitiatingHeapOccupancyPercent=35",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info");

    private KafkaServer() {}

    public static String version() throws IOException {
        var facts = new Properties();
        try (var in = Uuid.class.getResourceAsStream("/kafka/kafka-version.properties")) {
            facts.load(in);
        }
        return facts.getProperty("version", "unknown");
    }

    /** Returns the address for its clients, once it serves. */
    public static String start(Servers servers, Path data, int port, int controllerPort)
            throws IOException, InterruptedException {
        String text = """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@127.0.0.1:%2$d
                log.dirs=%3$s
                auto.create.topics.enable=false
                log.segment.delete.delay.ms=100
                log.initial.task.delay.ms=100
                socket.send.buffer.bytes=-1
                socket.receive.buffer.bytes=-1
                """.formatted(port, controllerPort, data.resolve("logs"));
        String settings =
                Files.writeString(data.resolve("server.properties"), text).toString();
        Program.run(java("kafka.tools.StorageTool", "format", "--cluster-id=" + Uuid.randomUuid(), "-c", settings));
        servers.start("kafka", List.of(), java("kafka.Kafka", settings));
        servers.awaitLog("Kafka Server started");
        return "127.0.0.1:" + port;
    }

    private static List<String> java(String... arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return Stream.of(List.of(java, "-cp", classPath()), FLAGS, List.of(arguments))
                .flatMap(List::stream)
                .toList();
    }

    private static String classPath() throws IOException {
        Path file = MODULE.resolve("target/kafka-" + version() + ".classpath");
        if (!Files.exists(file)) {
            try {
                Program.run(List.of(
                        "mvn",
                        "--batch-mode",
                        "--quiet",
                        "--file=" + MODULE.resolve("src/main/kafka/pom.xml"),
                        "-Dkafka.version=" + version(),
                        "-Dmdep.outputFile=" + file,
                        "dependency:build-classpath"));
            } catch (IOException e) {
                throw new BenchException(
                        "Maven did not fetch Kafka's server (" + e.getMessage() + "). Give --cases without kafka.", e);
            }
        }
        return Files.readString(file).strip();
    }
}
