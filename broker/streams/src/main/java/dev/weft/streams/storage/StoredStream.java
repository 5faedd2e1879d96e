package dev.weft.streams.storage;

import dev.weft.client.internal.stream.Fields;
import dev.weft.client.stream.StreamSpec;
import dev.weft.protocol.stream.Block;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;

/**
 * One stream on this disk. Its state file has the settings, the list of parts and what it knows of repeats, as of some commit; a
 * start reads only the blocks after that.
 */
public final class StoredStream {
    private static final System.Logger LOG = System.getLogger(StoredStream.class.getName());
    private static final long BYTES_BETWEEN_SAVES = 32 * 1024 * 1024;

    public final long id;
    public final Deduplicator repeats = new Deduplicator();
    public final ConsumerFiles consumers;

    final Path directory;

    private final SafeFile state;
    private final MessageLog log;
    private StreamSpec spec;

    /** How often the settings have changed. */
    private long edition;

    private boolean isRestoring;
    private long savedPosition;
    private long damages;
    private String damage = "";

    private StoredStream(Path directory, Archives archives, SafeFile state, Fields settings) throws IOException {
        this.directory = directory;
        this.state = state;
        id = settings.number("id");
        spec = settings.spec();
        edition = settings.number("edition", 0);
        isRestoring = settings.is("restoring");
        log = new MessageLog(archives, directory.resolve("mark"));
        consumers = new ConsumerFiles(directory.resolve("consumers"), archives.disk);
    }

    static void create(Path directory, Archives archives, Fields settings) throws IOException {
        new StoredStream(directory, archives, new SafeFile(directory.resolve("state"), archives.disk), settings).save();
    }

    static StoredStream open(Path directory, Archives archives) throws IOException {
        var state = new SafeFile(directory.resolve("state"), archives.disk);
        byte[] saved = state.read();
        if (saved == null) {
            throw new IOException("both copies of " + directory.resolve("state")
                    + " are damaged. Move that directory away, and restore the stream from a backup.");
        }
        var in = new DataInputStream(new ByteArrayInputStream(saved));
        var stream = new StoredStream(directory, archives, state, Fields.of(in.readNBytes(in.readInt())));
        stream.log.load(in);
        stream.repeats.load(in);
        stream.savedPosition = stream.log.endPosition();
        stream.log.recover();
        for (Scanner tail = stream.log.scanFrom(stream.savedPosition, StreamExtent.TERM_LENGTH); tail.next(); ) {
            stream.repeats.learn(tail.block);
        }
        return stream;
    }

    public StreamSpec spec() {
        return spec;
    }

    /** What {@link Store} needs to make it again. */
    public Fields settings() {
        return new Fields().put("id", id).putSpec(spec).put("edition", edition).put("restoring", isRestoring);
    }

    /** The command that gives it another name or other subjects. */
    public Command amendment(StreamSpec changed) {
        return Command.create(settings().putSpec(changed).put("edition", edition + 1));
    }

    /** Whether a backup is being loaded into it, so that it takes nothing else. */
    public boolean isRestoring() {
        return isRestoring;
    }

    public long first() {
        return log.first();
    }

    public long next() {
        return log.next();
    }

    public long lastTimeMs() {
        return log.lastTimeMs();
    }

    public long bytes() {
        return log.bytes();
    }

    /** How many damaged places were met since the start. */
    public long damages() {
        return damages;
    }

    /** The latest, for people, or else empty. */
    public String damage() {
        return damage;
    }

    public long sequenceAt(long timeMs) throws IOException {
        return log.sequenceAt(timeMs);
    }

    /** One for many messages reads ahead. */
    public Cursor read(long from, boolean isForMany) {
        return new Cursor(this, log, from, isForMany ? StreamExtent.TERM_LENGTH : 0);
    }

    /** Stores checked blocks, all or none, and passes over those that it has already. */
    public void append(byte[] blocks, int offset, int limit, boolean syncs) throws IOException {
        var block = new Block();
        int from = offset;
        while (from < limit && block.wrap(blocks, from).sequence() < next()) {
            from += block.length();
        }
        if (from == limit) {
            return;
        }
        if (!log.hasOpenPart()) {
            openPart();
        } else if (log.endPosition() - savedPosition > BYTES_BETWEEN_SAVES) {
            save();
        }
        log.append(blocks, from, limit, syncs);
        for (int at = from; at < limit; at += block.length()) {
            repeats.learn(block.wrap(blocks, at));
        }
    }

    /** Drops the messages before this one, and lets their ids be used again. */
    public void purge(long until) throws IOException {
        log.dropBefore(until);
        repeats.ids.forgetBefore(until);
        if (first() == next()) {
            log.closePart();
        }
        save();
        log.deleteDroppedFiles();
    }

    /** Ends a restore. The stream had got as far as this number, though its last messages may have been dropped. */
    public void finishRestoring(long next) throws IOException {
        isRestoring = false;
        skipTo(next);
    }

    /** Goes on at this number, if it is ahead. Those before it were lost, unless the stream is empty. */
    public void skipTo(long next) throws IOException {
        log.skipTo(next);
        save();
    }

    /** Drops what is too old or too much. */
    public void retain(long nowMs) throws IOException {
        if (!spec.maxAge().isZero() && first() < next() && !isRestoring) {
            log.dropBefore(log.sequenceAt(nowMs - spec.maxAge().toMillis()));
            if (first() == next()) {
                log.closePart();
            }
        }
        if (spec.maxBytes() > 0 && log.bytes() > spec.maxBytes()) {
            log.dropBefore(log.sequenceKeeping(spec.maxBytes()));
        }
        if (log.hasFilesToDelete()) {
            save();
            log.deleteDroppedFiles();
        }
    }

    public void sync() throws IOException {
        log.sync();
    }

    /** Before a consumer counts on a number, which a power cut could otherwise give to another message. */
    public void syncUnlessLogged() throws IOException {
        if (spec.replicas() == 1) {
            log.sync();
        }
    }

    /** Passes over settings that are no later than its own, as when a log is replayed. */
    void amend(Fields settings) throws IOException {
        StreamSpec specBefore = spec;
        long editionBefore = edition;
        if (settings.number("edition", 0) > edition) {
            spec = settings.spec();
            edition = settings.number("edition");
            try {
                save();
            } catch (IOException e) {
                spec = specBefore;
                edition = editionBefore;
                throw e;
            }
        }
    }

    void onDamage(String detail) {
        if (!detail.equals(damage)) {
            damage = detail;
            damages++;
            LOG.log(Level.ERROR, detail);
        }
    }

    void close() throws IOException {
        log.closePart();
        if (log.endPosition() != savedPosition) {
            save();
        }
    }

    private void openPart() throws IOException {
        log.sync();
        log.openPart();
        try {
            save();
        } catch (IOException e) {
            log.closePart();
            throw e;
        }
    }

    private void save() throws IOException {
        log.sync();
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        byte[] settings = settings().encode();
        out.writeInt(settings.length);
        out.write(settings);
        log.save(out);
        repeats.save(out);
        state.writeBoth(bytes.toByteArray());
        savedPosition = log.endPosition();
    }
}
