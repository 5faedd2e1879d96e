package dev.weft.harness.bench;

import dev.weft.harness.process.JavaCommand;
import dev.weft.harness.process.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The command lines of the benchmark's JVMs. WEFT_JAVA_OPTS reaches them all, for tuning and profiling. */
public final class Jvm {
    /** The same for every system measured: room for a client that has no back pressure to queue what it receives. */
    private static final List<String> HEAP = List.of("-Xms512m", "-Xmn256m");

    /** For the peers that use Netty, which on Java 25 does without its fastest buffers unless it is allowed them. */
    private static final List<String> NETTY = List.of(
            "--sun-misc-unsafe-memory-access=allow",
            "-Dio.netty.leakDetection.level=disabled",
            "-Dslf4j.internal.verbosity=ERROR");

    private Jvm() {}

    public static List<String> client(Class<?> mainClass, List<String> arguments) {
        return client(mainClass, List.of(), arguments);
    }

    public static List<String> client(Class<?> mainClass, List<String> flags, List<String> arguments) {
        return JavaCommand.client(
                mainClass,
                Stream.of(HEAP, NETTY, flags, usersFlags())
                        .flatMap(List::stream)
                        .toList(),
                arguments);
    }

    /** What is left in a JVM's heap after a full collection. */
    public static long liveHeapBytes(ProcessHandle jvm) throws IOException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String histogram = Program.run(List.of(jcmd, Long.toString(jvm.pid()), "GC.class_histogram"));
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }

    static List<String> usersFlags() {
        return Stream.of(System.getenv().getOrDefault("WEFT_JAVA_OPTS", "").split("\\s+"))
                .filter(flag -> !flag.isEmpty())
                .toList();
    }
}
