package dev.weft.cli.hosts;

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

    public static List<String> of(Class<?> mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(FLAGS);
        command.addAll(arguments.indexOf("broker") == 0 ? BROKERS_COLLECTOR : List.of("-XX:+UseSerialGC"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
        command.addAll(arguments);
        return command;
    }
}
