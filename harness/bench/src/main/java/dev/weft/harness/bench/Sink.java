package dev.weft.harness.bench;

import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.agrona.DirectBuffer;

/** Where a {@link Bus} puts what it receives. It checks each payload and hands the stamp to the present run. */
public final class Sink {
    private record Run(Content content, LongConsumer onStamp) {}

    private final Consumer<Throwable> onFailure;
    private volatile Run run = new Run(new Content(Content.MIN_SIZE), _ -> {});

    Sink(Consumer<Throwable> onFailure) {
        this.onFailure = onFailure;
    }

    void expect(Content content, LongConsumer onStamp) {
        run = new Run(content, onStamp);
    }

    public void accept(byte[] payload) {
        Run present = run;
        try {
            present.onStamp.accept(present.content.check(payload));
        } catch (RuntimeException e) {
            onFailure.accept(e);
        }
    }

    public void accept(DirectBuffer buffer, int offset, int length) {
        Run present = run;
        try {
            present.onStamp.accept(present.content.check(buffer, offset, length));
        } catch (RuntimeException e) {
            onFailure.accept(e);
        }
    }
}
