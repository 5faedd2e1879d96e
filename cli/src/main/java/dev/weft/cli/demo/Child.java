package dev.weft.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.cli.CommandException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** A process of the demo, spoken to in lines. No wait for it is without a deadline. */
final class Child {
    private static final long DEADLINE_SECONDS = 20;
    private static final int MAX_UNREAD_LINES = 256;

    private final String role;
    private final Process process;
    /** An empty item is the end of the output. */
    private final BlockingQueue<Optional<String>> unread = new ArrayBlockingQueue<>(MAX_UNREAD_LINES);

    private volatile String lastWords = "it ended without a word.";

    Child(String role, Process process) {
        this.role = role;
        this.process = process;
        Thread.ofPlatform().name("weft-demo-reader").daemon().start(this::readOutput);
    }

    /** Gives a {@link Service} an order, and returns the numbers in its answer. */
    long[] ask(String order) throws InterruptedException {
        try {
            Writer in = process.outputWriter(UTF_8);
            in.write(order + "\n");
            in.flush();
        } catch (IOException e) {
            // It has ended, and its output tells why better than the broken pipe does.
            await(_ -> false);
        }
        return Service.numbersIn(await(line -> line.startsWith(Service.ANSWER)));
    }

    /** Skips output up to the wanted line. */
    String await(Predicate<String> wanted) throws InterruptedException {
        long deadlineNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(DEADLINE_SECONDS);
        while (true) {
            Optional<String> item = unread.poll(deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (item == null) {
                throw CommandException.failure("The demo's " + role + " did not answer within " + DEADLINE_SECONDS
                        + " s. Try again when the machine is less busy.");
            }
            String line =
                    item.orElseThrow(() -> CommandException.failure("The demo's " + role + " failed: " + lastWords));
            if (wanted.test(line)) {
                return line;
            }
        }
    }

    private void readOutput() {
        try (BufferedReader out = process.inputReader(UTF_8)) {
            for (String line = out.readLine(); line != null; line = out.readLine()) {
                if (!line.startsWith(Service.ANSWER)) {
                    lastWords = line.replaceFirst("^weft: ", "");
                }
                add(Optional.of(line));
            }
        } catch (IOException e) {
            lastWords = String.valueOf(e.getMessage());
        }
        add(Optional.empty());
    }

    /** Nobody reads a broker's log once it serves, so old lines give way. */
    private void add(Optional<String> item) {
        while (!unread.offer(item)) {
            unread.poll();
        }
    }
}
