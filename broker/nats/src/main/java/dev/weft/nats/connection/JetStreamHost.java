package dev.weft.nats.connection;

import dev.weft.nats.jetstream.Host;
import dev.weft.nats.wire.Failure;
import dev.weft.nats.wire.NatsSubjects;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import java.util.List;
import java.util.function.Consumer;

/** A client's connection, as JetStream uses it. */
record JetStreamHost(Client client, Calls calls, Output output, Consumer<String> warnings, Runnable waker)
        implements Host {
    @Override
    public void answer(byte[] reply, Slice message) {
        calls.answer(Bytes.of(reply), message);
    }

    @Override
    public void tellUnheard(byte[] subject, byte[] reply) {
        calls.onUnheard(subject, Bytes.of(reply));
    }

    @Override
    public void deny(byte[] subject) {
        output.line(Failure.PUBLISH_DENIED.line(
                NatsSubjects.toNats(Bytes.of(subject)).copy()));
    }

    @Override
    public List<Subscription> receiversOf(byte[] reply) {
        byte[] inbox = Calls.inboxOf(Bytes.of(reply));
        return inbox == null ? List.of() : client.subscriptions().matching(inbox);
    }

    @Override
    public boolean hasRoom() {
        return !output.isBacklogged();
    }

    @Override
    public void onGap(String detail) {
        client.onGap(detail);
    }

    @Override
    public void warn(String line) {
        warnings.accept(line);
    }

    @Override
    public void wake() {
        waker.run();
    }
}
