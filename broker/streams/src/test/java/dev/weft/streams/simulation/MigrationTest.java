package dev.weft.streams.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.disk.Limits;
import dev.weft.streams.index.IndexQueries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;

/** Converts a directory that the first release wrote, with a crash at each of the changes that that makes to the disk in turn. */
class MigrationTest {
    private static final Path FIXTURE = Path.of("../../compatibility/fixtures/0.1.0/data.zip");

    @Test
    void aCrashAtAnyPointLosesNoMessagePositionOrId() throws IOException {
        Map<Path, byte[]> files = unpack();
        var whole = new ArrayList<String>();
        convert(files, -1, whole);
        assertThat(whole)
                .anyMatch(line -> line.startsWith("consumer"))
                .filteredOn(line -> line.startsWith("message"))
                .hasSizeGreaterThan(2);

        int changes = 0;
        for (var found = new ArrayList<String>(); convert(files, changes, found); found.clear(), changes++) {
            assertThat(found).as("after a crash at change %d", changes).isEqualTo(whole);
        }
        assertThat(changes).isGreaterThan(30);
    }

    /** Describes the stream afterwards, and returns whether the crash has come. */
    private static boolean convert(Map<Path, byte[]> files, int changesToCrash, List<String> found) throws IOException {
        var agenda = new Agenda(changesToCrash);
        var network = new Network(agenda);
        FaultyDisk disk = new Machine(agenda, network, null, Limits.of(8 << 20), 0).disk;
        for (Map.Entry<Path, byte[]> each : files.entrySet()) {
            if (each.getValue() == null) {
                disk.createDirectory(each.getKey());
            } else {
                disk.open(each.getKey(), true).write(0, Bytes.of(each.getValue()));
            }
            disk.sync(each.getKey());
            disk.sync(each.getKey().getParent());
        }
        disk.changesToCrash = changesToCrash;
        var client = new Client(agenda, network);
        var isDone = new AtomicBoolean();
        client.use("orders", () -> new UseRequest.Describe(0, "", 100), reply -> {
            ((Reply.Facts) reply)
                    .facts()
                    .consumers()
                    .forEach(
                            each -> found.add("consumer %s %d %d".formatted(each.name(), each.position(), each.lag())));
        });
        assertThat(agenda.runUntil(() -> !found.isEmpty(), 10_000)).isTrue();
        boolean hasCrashed = disk.changesToCrash < 0;
        disk.changesToCrash = -1;
        readAndRepeat(client, found, () -> isDone.set(true));
        assertThat(agenda.runUntil(isDone::get, 10_000)).isTrue();
        assertThat(disk.exists(Path.of("/archives"))).isFalse();
        return hasCrashed;
    }

    /** It publishes the message that has an id again. */
    private static void readAndRepeat(Client client, List<String> found, Runnable then) {
        var reader = new BlockReader();
        var repeats = new ArrayList<PutBatch.Item>();
        client.follow(
                "orders",
                new UseRequest.Read(
                        0, new Start(Start.Origin.START, 0), ">", UseRequest.Read.UNTIL_PRESENT_END, 0, false),
                reply -> BlockReader.forEach(
                        reply instanceof Reply.Blocks some ? some.blocks() : Bytes.NONE,
                        block -> reader.read(block, (sequence, body) -> {
                            found.add("message %d %d %d"
                                    .formatted(
                                            sequence, block.timeMs(), IndexQueries.contentOf(block.subject(), body)));
                            if (new StoreHeaders().read(body).id() != null) {
                                repeats.add(new PutBatch.Item(block.subject(), body));
                            }
                        })),
                isWell -> client.ask(StreamSubjects.PUT + "orders.eu", () -> Client.batch(0, 0, 0, repeats), reply -> {
                    found.add("repeat " + new ByteReader(reply.payload()).getLong());
                    then.run();
                }));
    }

    /** A directory has no bytes. */
    private static Map<Path, byte[]> unpack() throws IOException {
        var files = new TreeMap<Path, byte[]>();
        try (var in = new ZipInputStream(Files.newInputStream(FIXTURE))) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                files.put(Path.of("/", entry.getName()), entry.isDirectory() ? null : in.readAllBytes());
            }
        }
        return files;
    }
}
