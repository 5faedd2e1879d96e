package dev.weft.harness.bench;

import dev.weft.harness.process.Command;
import dev.weft.harness.process.ProcessGroup;
import dev.weft.harness.process.WorkerProcess;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a benchmark process runs and what it connects to.
 *
 * @param launcher the words to put before a command to run it on that host; none for this host
 * @param program the command of a {@link Worker}, without its arguments
 * @param settings for its {@link Bus.Connector}, such as the server's URL
 */
public record Side(List<String> launcher, List<String> program, List<String> settings) {
    /** For a class whose {@code main} calls {@link Worker#run}. */
    public Side(List<String> launcher, Class<?> mainClass, List<String> settings) {
        this(launcher, Jvm.client(mainClass, List.of()), settings);
    }

    /** Its other output, from a profiler perhaps, is shown. */
    WorkerProcess start(ProcessGroup group, String role, String prefix) {
        List<String> words = Stream.of(program, List.of(prefix), settings)
                .flatMap(List::stream)
                .toList();
        return group.startWorker(
                "The benchmark's " + role + " process",
                Command.of(launcher, words).withWeftSettings(),
                System.err::println);
    }
}
