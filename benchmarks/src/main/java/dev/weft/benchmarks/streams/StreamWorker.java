package dev.weft.benchmarks.streams;

import dev.weft.harness.process.WorkerProcess;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Random;

/** A client of one system. For each line with a task and a count, it answers with the nanoseconds that each message took. */
public final class StreamWorker {
    private StreamWorker() {}

    enum Task {
        PIPELINED,
        REPLAY,
        ONE_AT_A_TIME,
        SEEK
    }

    /** The arguments are a URL, and for Weft whether it syncs and how many replicas there are. */
    public static void main(String[] arguments) {
        try {
            Log log = arguments.length == 1
                    ? new JetStreamLog(arguments[0])
                    : new WeftLog(arguments[0], Boolean.parseBoolean(arguments[1]), Integer.parseInt(arguments[2]));
            var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                String[] words = line.split(" ", 2);
                System.out.println(WorkerProcess.ANSWER + run(log, Task.valueOf(words[0]), Integer.parseInt(words[1])));
            }
        } catch (Exception e) {
            System.out.println(WorkerProcess.FAILED + e);
        }
        // The clients' threads would keep the process alive.
        System.exit(0);
    }

    private static double run(Log log, Task task, int count) throws Exception {
        if (task == Task.PIPELINED || task == Task.ONE_AT_A_TIME) {
            log.reset();
        }
        int seeks = Math.min(count, 200);
        var random = new Random(count);
        long startNs = System.nanoTime();
        switch (task) {
            case PIPELINED -> log.publishPipelined(count);
            case REPLAY -> log.replay(count);
            case ONE_AT_A_TIME -> {
                for (int i = 1; i <= count; i++) {
                    log.publishOne(i);
                }
            }
            case SEEK -> {
                for (int i = 0; i < seeks; i++) {
                    log.seek(1L + random.nextInt(count));
                }
            }
        }
        return (System.nanoTime() - startNs) / (double) (task == Task.SEEK ? seeks : count);
    }
}
