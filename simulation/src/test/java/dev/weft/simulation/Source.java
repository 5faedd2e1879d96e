package dev.weft.simulation;

import dev.weft.client.Sender;
import java.nio.ByteBuffer;
import java.util.function.IntSupplier;
import org.agrona.MutableDirectBuffer;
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

    /** Publishes a 64-byte message in each step, without end. */
    static Source steady(int id, World world, World.Process client, String subject) {
        return new Source(id, client, subject, () -> 64).publishPacedFlux(world, 1);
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

    /** Ends it, and waits until all that it has emitted is confirmed. */
    void finish(World world) {
        finishAt(world, emitted);
    }

    void finishAt(World world, int count) {
        limit(count);
        world.runUntil("the source has finished", () -> finished);
        world.await(client.weft.flush());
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
        return publishSingly(world, () -> world.random.nextInt(3), 3);
    }

    /** Like {@link #publishSingly(World)}, at a pace that can earn a direct lane. */
    Source publishSteadily(World world, int perStep) {
        return publishSingly(world, () -> perStep, 4 * perStep);
    }

    /** Publishes a Flux that emits a few payloads in each step, as far as they are asked for. */
    Source publishPacedFlux(World world, int perStep) {
        Flux<byte[]> payloads = Flux.create(sink -> world.actors.add(() -> {
            for (int i = 0; i < perStep && client.alive && emitted < last && sink.requestedFromDownstream() > 0; i++) {
                sink.next(next());
            }
            if (emitted >= last) {
                sink.complete();
            }
        }));
        client.weft.publish(subject, payloads).subscribe(null, this::onError, () -> finished = true);
        return this;
    }

    /** Writes in place, and sometimes keeps a claim open for a step or gives one up. */
    Source publishInPlace(World world, int perStep) {
        Sender sender = client.weft.sender(subject);
        MutableDirectBuffer[] claim = {null};
        world.actors.add(() -> {
            for (int i = 0; i < perStep && client.alive && !finished; i++) {
                if (claim[0] != null && (emitted >= last || world.random.nextInt(20) == 0)) {
                    sender.abort();
                } else if (claim[0] != null) {
                    claim[0].putBytes(0, next(claim[0].capacity()));
                    if (world.random.nextBoolean()) {
                        sender.commit();
                    } else {
                        sender.commitLater();
                    }
                }
                finished = emitted >= last;
                boolean rests = finished || (i == perStep - 1 && world.random.nextInt(10) > 0);
                claim[0] = rests ? null : sender.tryClaim(sizes.getAsInt());
            }
        });
        return this;
    }

    private Source publishSingly(World world, IntSupplier perStep, int maxOpen) {
        int[] open = {0};
        world.actors.add(() -> {
            for (int i = perStep.getAsInt();
                    i > 0 && client.alive && !finished && emitted < last && open[0] < maxOpen;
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
        return next(sizes.getAsInt());
    }

    private byte[] next(int size) {
        var payload = new byte[size];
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
