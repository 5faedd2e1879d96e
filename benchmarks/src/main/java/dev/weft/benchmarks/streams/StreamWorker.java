package dev.weft.benchmarks.streams;

import dev.weft.harness.process.WorkerProcess;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A client of one system. It takes an {@link Order} on each line, and answers with the nanoseconds that it measured, if any. */
public final class StreamWorker {
    /** The first word of a line. Tabs part the words. */
    enum Order {
        /** With a word like {@code name=url} for each server. */
        CONNECT,
        DISCONNECT,
        /** With a load and a count: makes the stream what a pass of that size needs. */
        PREPARE,
        /** Likewise: runs the pass. */
        RUN
    }

    /** How many messages each stream has, of those that serve more than one pass. */
    private final Map<String, Integer> filled = new HashMap<>();

    private final Keeper keeper;
    private final int subjects;
    private @Nullable Log log;

    private StreamWorker(Keeper keeper, int subjects) {
        this.keeper = keeper;
        this.subjects = subjects;
    }

    /** The arguments are a {@link Keeper} and the number of subjects. */
    public static void main(String[] arguments) {
        try {
            var worker = new StreamWorker(Keeper.valueOf(arguments[0]), Integer.parseInt(arguments[1]));
            var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                System.out.println(WorkerProcess.ANSWER + worker.obey(line.split("\t", -1)));
            }
        } catch (Exception e) {
            e.printStackTrace(System.out);
            System.out.println(WorkerProcess.FAILED + e);
        }
        // The clients' threads would keep the process alive.
        System.exit(0);
    }

    private long obey(String[] words) throws Exception {
        switch (Order.valueOf(words[0])) {
            case CONNECT ->
                log = connect(Stream.of(words)
                        .skip(1)
                        .map(word -> word.split("=", 2))
                        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
            case DISCONNECT -> {
                if (log instanceof WeftLog weft) {
                    weft.close();
                }
            }
            case PREPARE -> prepare(Objects.requireNonNull(log), Load.valueOf(words[1]), Integer.parseInt(words[2]));
            case RUN -> {
                return run(Objects.requireNonNull(log), Load.valueOf(words[1]), Integer.parseInt(words[2]));
            }
        }
        return 0;
    }

    private Log connect(Map<String, String> urls) throws Exception {
        String first = urls.values().iterator().next();
        return switch (keeper) {
            case WEFT, WEFT_NO_SYNC, WEFT_3 -> new WeftLog(keeper, urls, subjects);
            case JETSTREAM, JETSTREAM_3, WEFT_NATS -> new JetStreamLog(urls, keeper.replicas);
            case KAFKA -> new KafkaLog(first);
            case DISK -> new BareDisk(Path.of(first));
        };
    }

    private void prepare(Log log, Load load, int count) throws Exception {
        int wanted = switch (load.kind) {
            case WRITE -> 0;
            case LOOK_UP -> subjects;
            case READ, GROWTH -> count;
        };
        Integer had = filled.put(load.stream(), wanted);
        if (had != null && had == wanted) {
            return;
        }
        if (had != null) {
            log.remove(load);
        }
        log.create(load);
        log.write(load, wanted, Load.PIPELINED.window);
        Log.require("The number of messages stored", wanted, log.written(load));
    }

    private long run(Log log, Load load, int count) throws Exception {
        long tookNs;
        if (load.kind == Load.Kind.WRITE) {
            long startNs = System.nanoTime();
            log.write(load, count, load.window);
            tookNs = System.nanoTime() - startNs;
            Log.require("The number of messages stored", count, log.written(load));
        } else {
            tookNs = log.read(load, count);
        }
        if (load.kind == Load.Kind.WRITE || load == Load.NEW_CONSUMER) {
            log.remove(load);
            filled.remove(load.stream());
        }
        return tookNs;
    }
}
