package dev.weft.system.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.services.Player;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The roles of one {@link Player} process. Times are those of {@link System#nanoTime}, which all processes share. */
public final class Cast {
    private final Child process;
    private int commands;

    /** Starts the process, and does not wait for it. */
    public Cast(Host host) {
        process = host.quickService(Player.class, 0);
    }

    public Child process() {
        return process;
    }

    /** Waits until the commands are in effect. */
    public Cast play(String... lines) {
        List.of(lines).forEach(process::tell);
        commands += lines.length;
        process.awaitCount("commands", commands);
        return this;
    }

    public long count(String name) {
        return process.count(name);
    }

    /** Waits until a count has grown by so many from now. */
    public void awaitMore(String name, long more) {
        process.awaitCount(name, count(name) + more);
    }

    /** Waits for the first note after a time that begins with a regular expression, and returns its time. */
    public long awaitNote(String regex, long afterNs) {
        return await(
                "'" + regex + "'",
                () -> notes(regex).stream().filter(ns -> ns - afterNs > 0).findFirst());
    }

    /** The times of the notes that begin with a regular expression. */
    public List<Long> notes(String regex) {
        return Pattern.compile("(?m)^@(-?\\d+) " + regex)
                .matcher(process.errors())
                .results()
                .map(note -> Long.valueOf(note.group(1)))
                .toList();
    }

    /** Waits for the first report in which a count has reached a value, and returns its time. */
    public long awaitReport(String name, long least) {
        Predicate<Map<String, Long>> reached = report -> report.getOrDefault(name, Long.MIN_VALUE) >= least;
        return await(
                name + " to reach " + least,
                () -> Optional.of(process.counts())
                        .filter(reached)
                        .flatMap(latest ->
                                process.reports().stream().filter(reached).findFirst())
                        .map(report -> report.get("nanos")));
    }

    /** How long after a time a role first had a message, or an answer to a request, that was sent after that time. */
    public Duration awaitTraffic(String role, long sinceNs) {
        return Duration.ofNanos(awaitReport(role + ".sent", sinceNs) - sinceNs);
    }

    /** Has the process drain its connections and end, and returns the numbers of the jobs that it has done. */
    public List<Long> drain() {
        process.cue().awaitSuccess();
        try {
            return Files.readAllLines(process.outputFile().resolveSibling(process.pid() + ".jobs")).stream()
                    .map(Long::valueOf)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private long await(String what, Callable<Optional<Long>> time) {
        return Wait.patiently(what + " in " + process)
                .failFast(() -> assertThat(process.isAlive())
                        .as("%s is alive: %s", process, process.errors())
                        .isTrue())
                .until(time, Optional::isPresent)
                .orElseThrow();
    }
}
