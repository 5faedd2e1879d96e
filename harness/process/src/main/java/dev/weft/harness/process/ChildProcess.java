package dev.weft.harness.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;

/** A member of a {@link ProcessGroup}. */
public abstract sealed class ChildProcess permits LoggedProcess, WorkerProcess {
    private final Process process;

    ChildProcess(Process process) {
        this.process = process;
    }

    public final Process process() {
        return process;
    }

    /** Writes a line to its standard input. */
    public final void tell(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    /** Asks it to end in good order, and does not wait. */
    abstract void requestEnd();

    final void killWithDescendants() {
        List<ProcessHandle> descendants =
                process.isAlive() ? process.descendants().toList() : List.of();
        process.destroyForcibly().onExit().join();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }
}
