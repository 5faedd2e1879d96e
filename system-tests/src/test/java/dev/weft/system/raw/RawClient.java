package dev.weft.system.raw;

import static dev.weft.system.raw.Records.type;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** A session with a broker on loopback, with no thread of its own. It answers pings while it waits for a record. */
final class RawClient implements AutoCloseable {
    private static final int PATIENCE_MS = 60_000;

    final long id = ThreadLocalRandom.current().nextLong() | 1;

    private final Socket socket;
    private final DataInputStream in;
    private final ArrayDeque<ByteBuffer> arrived = new ArrayDeque<>();
    private long sent;
    private long received;
    private long allowance;

    /** The broker has ended the connection, and said why. */
    static final class Refused extends IOException {
        private static final long serialVersionUID = 1;

        Refused(String reason) {
            super(reason);
        }
    }

    /** Connects, and says nothing. */
    RawClient(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(PATIENCE_MS);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    RawClient shakeHands(String name) throws IOException {
        return shakeHands(Records.hello(id, name));
    }

    RawClient shakeHandsAsMover(long clientId) throws IOException {
        return shakeHands(Records.hello(clientId, "mover").put(12, (byte) 3));
    }

    private RawClient shakeHands(ByteBuffer hello) throws IOException {
        write(0, List.of(hello));
        await(Records.HELLO);
        await(Records.OPEN);
        write(0, List.of(Records.of(Records.OPEN, 16, out -> out.putLong(4, 1))));
        send(Records.ofInt(Records.ALLOWANCE, 64 * 1024));
        return this;
    }

    void send(ByteBuffer... records) throws IOException {
        send(List.of(records));
    }

    /** Sends records in as few numbered frames as hold them, whatever the allowance is. */
    void send(List<ByteBuffer> records) throws IOException {
        int first = 0;
        int length = 0;
        for (int i = 0; i < records.size(); i++) {
            if (length + records.get(i).capacity() > Records.MAX_LENGTH) {
                write(++sent, records.subList(first, i));
                first = i;
                length = 0;
            }
            length += records.get(i).capacity();
        }
        write(++sent, records.subList(first, records.size()));
    }

    /** Sends a Message when the allowance covers it. */
    void sendMessage(ByteBuffer message) throws IOException {
        spend(Records.cost(message));
        send(message);
    }

    void publish(String subject, byte[]... payloads) throws IOException {
        sendMessage(Records.message(Records.Kind.PUBLISH, id, 0, 0, subject, payloads));
    }

    /** Waits until the allowance covers the cost, and takes it. */
    void spend(int cost) throws IOException {
        long startNs = System.nanoTime();
        while (allowance < cost) {
            readFrame(startNs);
        }
        allowance -= cost;
    }

    void sync() throws IOException {
        send(Records.ofLong(Records.SYNC, 0));
        await(Records.SYNCED);
    }

    /** Takes the oldest record of this type. Those of other types stay. */
    ByteBuffer await(int type) throws IOException {
        long startNs = System.nanoTime();
        while (!has(type)) {
            readFrame(startNs);
        }
        for (var each = arrived.iterator(); ; ) {
            ByteBuffer record = each.next();
            if (type(record) == type) {
                each.remove();
                return record;
            }
        }
    }

    boolean has(int type) {
        return arrived.stream().anyMatch(record -> type(record) == type);
    }

    /** Takes all the records that have been read. */
    List<ByteBuffer> takeAll() {
        List<ByteBuffer> all = List.copyOf(arrived);
        arrived.clear();
        return all;
    }

    /** Reads until the connection ends, and returns how it did. */
    IOException awaitEnd() {
        long startNs = System.nanoTime();
        try {
            while (true) {
                readFrame(startNs);
            }
        } catch (IOException e) {
            return e;
        }
    }

    void writeBytes(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    /** Sends one frame. */
    void write(long sequence, List<ByteBuffer> records) throws IOException {
        int length = 16 + records.stream().mapToInt(ByteBuffer::capacity).sum();
        ByteBuffer frame =
                Records.buffer(4 + length).putInt(length).putLong(sequence).putLong(received);
        records.forEach(record -> frame.put(record.array()));
        writeBytes(frame.array());
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void readFrame(long waitingSinceNs) throws IOException {
        if (System.nanoTime() - waitingSinceNs > TimeUnit.MILLISECONDS.toNanos(PATIENCE_MS)) {
            throw new AssertionError("The broker lives, but has not sent what is awaited.");
        }
        int length = Integer.reverseBytes(in.readInt());
        if (length == -2) {
            throw new Refused("no room for another connection");
        }
        ByteBuffer frame = Records.buffer(length);
        in.readFully(frame.array());
        received = Math.max(received, frame.getLong(0));
        for (int at = 16; at < length; at += frame.getChar(at)) {
            onRecord(Records.buffer(frame.getChar(at)).put(0, frame, at, frame.getChar(at)));
        }
    }

    private void onRecord(ByteBuffer record) throws IOException {
        switch (type(record)) {
            case Records.REFUSAL -> throw new Refused(Records.text(record, 0));
            case Records.PING -> write(0, List.of(Records.ofLong(Records.PONG, record.getLong(4))));
            case Records.ALLOWANCE -> allowance += record.getInt(4);
            case Records.MESSAGE -> {
                arrived.add(record);
                send(Records.ofInt(Records.ALLOWANCE, Records.cost(record)));
            }
            default -> arrived.add(record);
        }
    }
}
