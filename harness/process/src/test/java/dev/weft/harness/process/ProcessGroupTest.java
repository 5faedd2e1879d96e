package dev.weft.harness.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ProcessGroupTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final ProcessGroup group = new ProcessGroup("test");
    private final List<String> otherOutput = new CopyOnWriteArrayList<>();

    @AfterEach
    void kill() {
        group.kill();
    }

    @Test
    void workerAnswersAndItsOtherLinesGoElsewhere() {
        WorkerProcess worker = worker("while read -r line; do echo noise >&2; echo \"answer $line$line\"; done");

        assertThat(worker.order("ab").await(PATIENCE)).isEqualTo("abab");
        assertThat(otherOutput).containsExactly("noise");
        assertThatThrownBy(() -> worker.await(Duration.ofMillis(1))).hasMessageContaining("did not answer");
    }

    @Test
    void waitForOneWorkerEndsWithTheLastWordsOfAnother() {
        WorkerProcess silent = worker("read -r line");
        worker("echo out of luck >&2; exit 3");

        assertThatThrownBy(() -> silent.await(PATIENCE)).hasMessage("It ended with status 3: out of luck");
        assertThatThrownBy(group::requireNoFailure).hasMessageContaining("out of luck");
    }

    @Test
    void serverThatEndsBeforeItIsReadySaysWhy() {
        LoggedProcess server = group.start(shell("echo 'weft: No port.' >&2"), group.file("server"));

        assertThatThrownBy(() -> server.awaitLog("It", "ready", PATIENCE)).hasMessage("It did not start: No port.");
    }

    @Test
    void closingAsksEvenAPausedProcessAndLeavesNothing() throws InterruptedException {
        Path logs = group.file("server");
        LoggedProcess server = group.start(shell("trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done"), logs);
        server.awaitLog("It", "ready", PATIENCE);
        group.pause();

        group.close();

        assertThat(server.process().exitValue()).isEqualTo(7);
        assertThat(logs.getParent()).doesNotExist();
        assertThatThrownBy(() -> worker("true")).hasMessage("The test was stopped.");
    }

    @Test
    void killingEndsDescendantsToo() {
        long pid = Long.parseLong(worker("sleep 100 & echo \"answer $!\"; wait").await(PATIENCE));
        ProcessHandle grandchild = ProcessHandle.of(pid).orElseThrow();

        group.kill();

        // Without a parent to reap it, it may stay as a zombie, which has no command.
        while (grandchild.isAlive() && grandchild.info().command().isPresent()) {
            assertThat(Thread.interrupted())
                    .as("the time is up, and it still runs")
                    .isFalse();
        }
    }

    private WorkerProcess worker(String script) {
        return group.startWorker("It", shell(script), otherOutput::add);
    }

    private static Command shell(String script) {
        return Command.of(List.of(), List.of("sh", "-c", script));
    }
}
