package dev.weft.cli.bench;

import dev.weft.cli.hosts.JavaCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The command lines of the benchmark's JVMs. WEFT_JAVA_OPTS reaches them all, for tuning and profiling. */
final class Jvm {
    private Jvm() {}

    static List<String> command(Class<?> mainClass, List<String> flags, List<String> arguments) {
        Stream<String> extra = Stream.of(
                        System.getenv().getOrDefault("WEFT_JAVA_OPTS", "").split("\\s+"))
                .filter(flag -> !flag.isEmpty());
        List<String> command = new ArrayList<>(JavaCommand.of(mainClass, arguments));
        command.addAll(
                command.indexOf("-cp"), Stream.concat(flags.stream(), extra).toList());
        return command;
    }
}
