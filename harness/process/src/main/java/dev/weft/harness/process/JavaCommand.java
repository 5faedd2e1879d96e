package dev.weft.harness.process;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Makes the command line for another JVM like this one, with the flags that the launcher gives a broker or client. */
public final class JavaCommand {
    private static final List<String> FLAGS = List.of(
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
            "--enable-native-access=ALL-UNNAMED",
            "-Xms48m",
            "-Xmn32m",
            "-XX:MaxRAMPercentage=75",
            "-XX:AutoBoxCacheMax=8192",
            "-XX:-UsePerfData",
            "-Xlog:disable",
            "-Xlog:all=warning:stderr",
            "-XX:+DisplayVMOutputToStderr");

    private static final List<String> BROKERS_COLLECTOR = List.of(
            "-XX:+UseG1GC",
            "-XX:+ExplicitGCInvokesConcurrent",
            "-XX:G1HeapRegionSize=4m",
            "-XX:MinHeapFreeRatio=10",
            "-XX:MaxHeapFreeRatio=30");

    private JavaCommand() {}

    /** The flags win over the usual ones. */
    public static List<String> client(Class<?> mainClass, List<String> flags, List<String> arguments) {
        return of(mainClass, List.of("-XX:+UseSerialGC"), flags, arguments);
    }

    /** Likewise, with a broker's collector. */
    public static List<String> broker(Class<?> mainClass, List<String> flags, List<String> arguments) {
        return of(mainClass, BROKERS_COLLECTOR, flags, arguments);
    }

    private static List<String> of(
            Class<?> mainClass, List<String> collector, List<String> flags, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(FLAGS);
        command.addAll(collector);
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
        command.addAll(arguments);
        return command;
    }
}
