package dev.weft.broker.internal.flow;

import dev.weft.protocol.Envelope;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Wire;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.concurrent.NanoClock;

/** Makes {@link QueuedMessage}s and uses them again, so that a backlog that comes and goes allocates nothing. */
public final class MessagePool {
    private static final int SIZE_STEP = 32;
    private static final int MAX_SPARE_BYTES = 8 * 1024 * 1024;

    private final List<ArrayDeque<QueuedMessage>> sparesBySize = Stream.generate(() -> new ArrayDeque<QueuedMessage>(1))
            .limit(Wire.MAX_RECORD_LENGTH / SIZE_STEP + 2)
            .toList();
    private final NanoClock clock;
    private int spareBytes;
    private long lastSerial;

    public MessagePool(NanoClock clock) {
        this.clock = clock;
    }

    /** A place in the order in which messages are kept. */
    public long nextSerial() {
        return ++lastSerial;
    }

    /** Copies the record, and shares a large payload. The caller releases the result. */
    public QueuedMessage keep(MessageView message, Intake payer, String fabric) {
        QueuedMessage kept = obtain(message.length(), payer, fabric);
        kept.fill(message, message.large());
        if (Envelope.isRequest(kept.kind)) {
            kept.arrivedNs = clock.nanoTime();
        }
        kept.retain();
        return kept;
    }

    /** Copies the message of a run that is in this place, with its payload's length at this index. The caller releases the result. */
    QueuedMessage single(QueuedMessage run, int at, int place) {
        QueuedMessage kept = obtain(run.payloadsStart + run.framedLength(at), run.intake, run.fabric);
        kept.fill(run, at, place);
        kept.retain();
        return kept;
    }

    /** The caller releases the result. */
    public QueuedMessage copy(QueuedMessage run) {
        QueuedMessage kept = obtain(run.length, run.intake, run.fabric);
        kept.fill(run);
        kept.retain();
        return kept;
    }

    void recycle(QueuedMessage kept) {
        if (spareBytes < MAX_SPARE_BYTES) {
            spareBytes += Wire.cost(kept.record.length);
            sparesBySize.get(kept.record.length / SIZE_STEP).addLast(kept);
        }
    }

    private QueuedMessage obtain(int length, Intake payer, String fabric) {
        int steps = (length + SIZE_STEP - 1) / SIZE_STEP;
        QueuedMessage kept = sparesBySize.get(steps).pollLast();
        if (kept == null) {
            return new QueuedMessage(this, steps * SIZE_STEP, payer, fabric);
        }
        spareBytes -= Wire.cost(kept.record.length);
        kept.intake = payer;
        kept.fabric = fabric;
        return kept;
    }
}
