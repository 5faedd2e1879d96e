package dev.weft.streams.cluster;

import dev.weft.protocol.stream.Records;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The members that vote. Aeron knows one fixed list, so only members with the same lineup exchange its packets.
 *
 * <p>The log decides the next lineup, which differs by one member. Each member stores it and starts Aeron again, with its log and its votes,
 * and never goes back. Any majority of the old lineup shares a member with any of the new, so they cannot both have a leader that commits.
 *
 * @param origin tells this cluster from another
 * @param number counts the cluster's lineups. It is 0 for a mere list from the settings, which no leader is known to have had.
 */
record Lineup(int origin, int number, List<String> names) {
    static Lineup listed(List<String> names) {
        return new Lineup(String.join(",", names).hashCode(), 0, names);
    }

    static Lineup read(Path file) throws IOException {
        var bytes = ByteBuffer.wrap(Files.readAllBytes(file));
        if (!ChecksummedBytes.isIntact(bytes)) {
            throw new DamageException(file, 0, "it fails its checksum");
        }
        var encoded = new byte[bytes.remaining()];
        bytes.get(encoded);
        return decode(encoded);
    }

    static Lineup decode(byte[] bytes) {
        return Records.decode(Lineup.class, bytes);
    }

    byte[] encode() {
        return Records.encode(Lineup.class, this);
    }

    void write(Path file) throws IOException {
        byte[] encoded = encode();
        SyncedFiles.replace(
                file,
                ChecksummedBytes.finish(
                        ChecksummedBytes.start(Integer.BYTES + encoded.length).put(encoded)));
    }

    Lineup confirmed() {
        return new Lineup(origin, Math.max(1, number), names);
    }

    /** Equal for those that may exchange Aeron's packets. */
    long id() {
        return (long) origin << Integer.SIZE | Math.max(1, number);
    }

    Lineup with(String name) {
        return new Lineup(
                origin,
                number + 1,
                Stream.concat(names.stream(), Stream.of(name)).toList());
    }

    Lineup without(String name) {
        return new Lineup(
                origin,
                number + 1,
                names.stream().filter(each -> !each.equals(name)).toList());
    }

    boolean hasMajorityIn(List<String> list) {
        return names.stream().filter(list::contains).count() > names.size() / 2;
    }
}
