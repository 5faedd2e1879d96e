package dev.weft.system.soak;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What one lasting process takes of the machine, sampled at calms. */
final class Footprint {

    private static final long KIB = 1024;

    private final String name;
    private final Map<Resource, List<Long>> samples = new EnumMap<>(Resource.class);

    /** With how much each may grow. Pools that fill on demand, and code that is compiled late, need that much. */
    enum Resource {
        HEAP_KIB(6 * KIB),
        NATIVE_KIB(12 * KIB),
        SHARED_KIB(6 * KIB),
        DESCRIPTORS(6),
        THREADS(6);

        final long slack;

        Resource(long slack) {
            this.slack = slack;
        }
    }

    Footprint(String name) {
        this.name = name;
    }

    /** Collects the garbage first. The JVM's list of live objects is written to a file, to find a leak by. */
    static Map<Resource, Long> measure(Host host, Child process, Path histogram) throws IOException {
        Path commands = Files.writeString(histogram, "System.trim_native_heap\nGC.class_histogram\n");
        String jcmd = Host.JDK.resolve("bin/jcmd").toString();
        String pid = Long.toString(process.pid());
        String objects = host.run(jcmd, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", pid, "-f", "" + commands);
        Files.writeString(histogram, objects);
        Path proc = Path.of("/proc", pid);
        long shared = Long.parseLong(host.run("sh", "-c", "du -sk \"$0\" 2>/dev/null || true", "" + host.directory())
                .split("\t")[0]);
        // A file that is deleted and still mapped is in no directory.
        long mapped = lastNumber(Files.readString(proc.resolve("status")), "RssShmem:\\s+(\\d+)");
        return new EnumMap<>(Map.of(
                Resource.HEAP_KIB,
                lastNumber(objects, "Total\\s+\\d+\\s+(\\d+)") / KIB,
                Resource.NATIVE_KIB,
                process.privateBytes() / KIB - Site.HEAP_MIB * KIB,
                Resource.SHARED_KIB,
                Math.max(shared, mapped),
                Resource.DESCRIPTORS,
                (long) proc.resolve("fd").toFile().list().length,
                Resource.THREADS,
                (long) proc.resolve("task").toFile().list().length));
    }

    void add(Map<Resource, Long> sample) {
        sample.forEach((resource, value) ->
                samples.computeIfAbsent(resource, _ -> new ArrayList<>()).add(value));
    }

    /** Compares the least of the last quarter with the least of the second: a leak raises the floor, and load does not. */
    void judge(Report report) {
        samples.forEach((resource, values) -> {
            List<Long> floors = IntStream.range(0, 4)
                    .mapToObj(quarter -> values.subList(quarter * values.size() / 4, (quarter + 1) * values.size() / 4))
                    .map(Collections::min)
                    .toList();
            String text = "%s of %s by quarter: %s".formatted(resource, name, floors);
            report.say(text);
            if (floors.get(3) - floors.get(1) > resource.slack) {
                report.breach(System.nanoTime(), "growth in " + text);
            }
        });
    }

    private static long lastNumber(String text, String regex) {
        return Long.parseLong(Pattern.compile(regex)
                .matcher(text)
                .results()
                .toList()
                .getLast()
                .group(1));
    }
}
