package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Hosts with brokers on rate-limited links, of which the first sends a file to others. */
final class Broadcast {
    final Segment segment;
    final List<Host> hosts;
    final List<Child> brokers;
    final Path file;

    private final Lab lab;
    private final List<Child> receivers = new ArrayList<>();

    Broadcast(Lab lab, String fabric, int receivingHosts, int mebibytes, int megabitsPerSecond) throws IOException {
        Prerequisites.requireProgram("tc");
        this.lab = lab;
        segment = lab.segment();
        hosts = IntStream.rangeClosed(0, receivingHosts)
                .mapToObj(i -> segment.host("host" + i))
                .toList();
        brokers = fabric.equals("tcp") ? segment.startTcpBrokers() : segment.startBrokers();
        hosts.forEach(host -> segment.cable(host).limit(megabitsPerSecond));
        file = Samples.binary(lab.file("sample"), mebibytes << 20);
    }

    /** Starts so many receivers and then the sender, which it returns once that has begun to send. All have a heap of 64 MiB. */
    Child start(int count) throws IOException {
        receivers.clear();
        for (Host host : hosts.subList(1, count + 1)) {
            String directory = Files.createDirectories(lab.file(host.name())).toString();
            receivers.add(small(host).weft("receive", directory, "--name", host.name()));
        }
        receivers.forEach(receiver -> receiver.awaitLog("subscribed"));
        return small(hosts.getFirst())
                .weft("send", file.toString(), "--receivers", Integer.toString(count), "--wait", "1m")
                .awaitLog("Sending");
    }

    /** The receiver on the host with this number, from 1. */
    Child receiver(int number) {
        return receivers.get(number - 1);
    }

    Path directory(int number) {
        return lab.file(hosts.get(number).name());
    }

    /** Waits for a receiver to succeed, compares its copy, and deletes that. */
    void assertCopied(int number) throws IOException {
        receiver(number).awaitSuccess();
        Path copy = directory(number).resolve(file.getFileName());
        assertThat(Files.mismatch(file, copy))
                .as("first byte that differs in %s", copy)
                .isEqualTo(-1);
        Files.delete(copy);
    }

    private static Host small(Host host) {
        return host.with("WEFT_JAVA_OPTS", "-Xmx64m -Xmn16m");
    }
}
