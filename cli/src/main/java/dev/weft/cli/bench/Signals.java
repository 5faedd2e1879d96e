package dev.weft.cli.bench;

import dev.weft.cli.hosts.Program;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Stops and resumes the benchmark's own processes, so that they stay warm but take no time from another case. */
final class Signals {
    private Signals() {}

    static void stop(List<ProcessHandle> processes) {
        send("STOP", processes);
    }

    static void resume(List<ProcessHandle> processes) {
        send("CONT", processes);
    }

    /** One that has just ended is no error here: its partner reports it. */
    private static void send(String signal, List<ProcessHandle> processes) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", "kill -s \"$0\" \"$@\" || true", signal));
        processes.stream().filter(ProcessHandle::isAlive).forEach(process -> command.add(Long.toString(process.pid())));
        try {
            Program.run(command);
        } catch (IOException e) {
            throw new BenchException("Cannot signal the benchmark's processes: " + e.getMessage(), e);
        }
    }
}
