package dev.weft.fabric.tck;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.Internal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs Jazzer on a target, in a JVM whose memory is limited. The log and any input that fails are left under {@code
 * target/fuzz}. {@code -Dweft.fuzz.seconds=N} gives each target that long, and keeps its corpus there for the next run.
 */
@Internal
public final class Fuzzing {
    private static final int SECONDS_EACH = Integer.getInteger("weft.fuzz.seconds", 0);
    private static final int SECONDS_OF_A_HANG = 60;
    private static final int SEEDS = 20;
    private static final int SEED_LENGTH = 120;

    /** They look for injections into what is not used here, and make the start slow. */
    private static final String IDLE_HOOKS = Stream.of(
                    "ClojureLangHooks",
                    "Deserialization",
                    "ExpressionLanguageInjection",
                    "FilePathTraversal",
                    "LdapInjection",
                    "NamingContextLookup",
                    "ReflectiveCall",
                    "RegexRoadblocks",
                    "ServerSideRequestForgery",
                    "SqlInjection",
                    "XmlParserSsrfGuidance")
            .map(name -> "com.code_intelligence.jazzer.sanitizers." + name)
            .collect(Collectors.joining(":"));

    private Fuzzing() {}

    /**
     * Fails if Jazzer, which must be on the class path, finds anything.
     *
     * @param packages what to measure coverage in, like {@code dev.weft.protocol.**}; several are separated by colons
     * @param briefRuns a brief run is counted in inputs, so that a busy machine fuzzes no less
     * @param briefCorpus an empty directory
     */
    public static void run(Class<?> target, String packages, int briefRuns, Path briefCorpus)
            throws IOException, InterruptedException {
        Path directory = Files.createDirectories(Path.of("target", "fuzz", target.getSimpleName()));
        Path corpus = SECONDS_EACH > 0 ? directory.resolve("corpus").toAbsolutePath() : briefCorpus;
        seed(Files.createDirectories(corpus));
        String limit = SECONDS_EACH > 0 ? "-max_total_time=" + SECONDS_EACH : "-runs=" + briefRuns;
        Path log = directory.resolve("log");
        Process jazzer = new ProcessBuilder(command(target, packages, limit, corpus))
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean ended = jazzer.waitFor(SECONDS_EACH + 5L * SECONDS_OF_A_HANG, SECONDS);
            String output = Files.readString(log, StandardCharsets.ISO_8859_1);
            assertThat(ended && jazzer.exitValue() == 0)
                    .as("%s ends with:%n%s", log, output.substring(Math.max(0, output.length() - 6000)))
                    .isTrue();
            assertThat(output).as("coverage was measured").containsPattern("DONE +cov: \\d{3,}");
        } finally {
            jazzer.destroyForcibly();
        }
    }

    /** From nothing, Jazzer would take minutes to try inputs as long as these. */
    private static void seed(Path corpus) throws IOException {
        var random = new Random(1);
        for (int i = 0; i < SEEDS; i++) {
            byte[] input = new byte[SEED_LENGTH];
            random.nextBytes(input);
            Files.write(corpus.resolve("seed-" + i), input);
        }
    }

    private static List<String> command(Class<?> target, String packages, String limit, Path corpus) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:MaxDirectMemorySize=384m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=" + (SECONDS_EACH > 0 ? 4 : 1),
                "-XX:-UsePerfData",
                "-XX:+EnableDynamicAgentLoading",
                "--enable-native-access=ALL-UNNAMED",
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + target.getName(),
                "--instrumentation_includes=" + packages,
                "--custom_hook_includes=" + packages,
                "--disabled_hooks=" + IDLE_HOOKS,
                "-timeout=" + SECONDS_OF_A_HANG,
                "-max_len=400",
                limit,
                // Zero draws a seed. A brief run must repeat, since an unlucky one gets nowhere.
                "-seed=" + (SECONDS_EACH > 0 ? 0 : 1),
                corpus.toString());
    }
}
