package dev.weft.system.soak;

import dev.weft.system.lab.Child;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Reads the logs of all processes as they grow. None may write a stack trace, or end unless it was meant to. */
final class Watch {
    private static final int SHOWN_LINES = 12;

    private final Report report;
    private final List<Journal> journals = new CopyOnWriteArrayList<>();
    private final Set<Child> excused = ConcurrentHashMap.newKeySet();
    private final Set<Child> traced = new HashSet<>();
    private final Queue<Note> told = new ConcurrentLinkedQueue<>();

    Watch(Report report) {
        this.report = report;
    }

    Child follow(Child process, String host) {
        journals.add(new Journal(process, host));
        return process;
    }

    /** It is about to be ended. */
    Child excuse(Child process) {
        excused.add(process);
        return process;
    }

    /** Adds a note of the soak's own. */
    void tell(String words) {
        told.add(Note.parse("@" + System.nanoTime() + " " + words));
    }

    /** Passes on the new notes. Unlike the other methods, it is for one thread. */
    void poll(Consumer<Note> reader) {
        for (Note note = told.poll(); note != null; note = told.poll()) {
            reader.accept(note);
        }
        for (Journal journal : journals) {
            Child process = journal.process;
            boolean hasEnded = !process.isAlive();
            for (String line : journal.read()) {
                if (line.startsWith("@")) {
                    reader.accept(Note.parse(line));
                } else if (line.startsWith("\tat ") && traced.add(process)) {
                    report.breach(System.nanoTime(), "there is a stack trace in " + process.errorFile());
                } else {
                    Note.ofLog(journal.host, line).ifPresent(reader);
                }
            }
            if (hasEnded) {
                journals.remove(journal);
                if (!excused.remove(process)) {
                    throw new AssertionError(process + " has ended by itself:\n" + lastWords(process));
                }
            }
        }
    }

    private static String lastWords(Child process) {
        List<String> lines = process.errors()
                .lines()
                .filter(line -> !line.startsWith("@") && !line.startsWith("\t"))
                .toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - SHOWN_LINES), lines.size()));
    }
}
