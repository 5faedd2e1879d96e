package dev.weft.simulation;

import java.nio.ByteBuffer;
import java.util.function.IntSupplier;
import reactor.core.publisher.Flux;

/** Numbered payloads from one publisher to one subject. Each can be checked on its own. */
final class Source {
    static final int MIN_SIZE = 12;

    final int id;
    final World.Process client;
    final String subject;
    int emitted;
    boolean finished;
    Throwable failure;

    /** No payload is made past this count. */
    int last = Integer.MAX_VALUE;

    private final IntSupplier sizes;

    Source(int id, World.Process client, String subject, IntSupplier sizes) {
        this.id = id;
        this.client = client;
        this.subject = subject;
        this.sizes = sizes;
    }

    /** Publishes 64-byte messages as a Flux without end. */
    static Source flood(int id, World.Process client, String subject) {
        return new Source(id, client, subject, () -> 64).publishFlux();
    }

    static int idOf(byte[] payload) {
        return ByteBuffer.wrap(payload).getInt(0);
    }

    static int numberOf(byte[] payload) {
        return ByteBuffer.wrap(payload).getInt(4);
    }

    static boolean isIntact(byte[] payload) {
        int number = numberOf(payload);
        for (int i = MIN_SIZE; i < payload.length; i++) {
            if (payload[i] != filler(number, i)) {
                return false;
            }
        }
        return ByteBuffer.wrap(payload).getInt(8) == payload.length;
    }

    Source limit(int count) {
        last = count;
        return this;
    }

    Source publishFlux() {
        Flux<byte[]> payloads = Flux.generate(sink -> {
            if (emitted < last) {
                sink.next(next());
            } else {
                sink.complete();
            }
        });
        client.weft.publish(subject, payloads).subscribe(null, this::onError, () -> finished = true);
        return this;
    }

    /** Publishes single messages, a few in each step, without waiting for each to complete. */
    Source publishSingly(World world) {
        int[] open = {0};
        world.actors.add(() -> {
            for (int i = world.random.nextInt(3);
                    i > 0 && client.alive && !finished && emitted < last && open[0] < 3;
                    i--) {
                open[0]++;
                client.weft.publish(subject, next()).subscribe(null, this::onError, () -> open[0]--);
            }
            finished |= emitted >= last && open[0] == 0;
        });
        return this;
    }

    private void onError(Throwable error) {
        failure = error;
        finished = true;
    }

    byte[] next() {
        var payload = new byte[sizes.getAsInt()];
        ByteBuffer.wrap(payload).putInt(id).putInt(emitted).putInt(payload.length);
        for (int i = MIN_SIZE; i < payload.length; i++) {
            payload[i] = filler(emitted, i);
        }
        emitted++;
        return payload;
    }

    private static byte filler(int number, int index) {
        return (byte) (number + index + (index >> 8));
    }
}
