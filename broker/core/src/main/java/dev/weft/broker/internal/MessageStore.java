package dev.weft.broker.internal;

import dev.weft.protocol.Intake;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Wire;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;

/** Makes {@link KeptMessage}s and {@link Convoy}s and uses them again, so that a backlog that comes and goes allocates nothing. */
final class MessageStore {
    private static final int SIZE_STEP = 32;
    private static final int MAX_SPARE_BYTES = 8 * 1024 * 1024;
    private static final int MAX_SPARE_CONVOYS = 256;

    private final List<ArrayDeque<KeptMessage>> sparesBySize = Stream.generate(() -> new ArrayDeque<KeptMessage>(1))
            .limit(Wire.MAX_RECORD_LENGTH / SIZE_STEP + 2)
            .toList();
    private final ArrayDeque<Convoy> spareConvoys = new ArrayDeque<>();
    private int spareBytes;
    private long lastSerial;

    /** A place in the order in which messages are kept. */
    long nextSerial() {
        return ++lastSerial;
    }

    /** Copies the record, and shares a large payload. The caller releases the result. */
    KeptMessage keep(MessageView message, Intake payer, String fabric) {
        KeptMessage kept = obtain(message.length(), payer, fabric);
        kept.fill(message, message.large());
        kept.retain();
        return kept;
    }

    /** Copies the message of a run that is in this place, with its payload's length at this index. The caller releases the result. */
    KeptMessage single(KeptMessage run, int at, int place) {
        KeptMessage kept = obtain(run.payloadsStart + run.framedLength(at), run.intake, run.fabric);
        kept.fill(run, at, place);
        kept.retain();
        return kept;
    }

    void recycle(KeptMessage kept) {
        if (spareBytes < MAX_SPARE_BYTES) {
            spareBytes += Wire.cost(kept.record.length);
            sparesBySize.get(kept.record.length / SIZE_STEP).addLast(kept);
        }
    }

    Convoy convoy() {
        return spareConvoys.isEmpty() ? new Convoy() : spareConvoys.removeLast();
    }

    /** Takes an empty one. */
    void recycle(Convoy convoy) {
        if (spareConvoys.size() < MAX_SPARE_CONVOYS) {
            spareConvoys.add(convoy);
        }
    }

    private KeptMessage obtain(int length, Intake payer, String fabric) {
        int steps = (length + SIZE_STEP - 1) / SIZE_STEP;
        KeptMessage kept = sparesBySize.get(steps).pollLast();
        if (kept == null) {
            return new KeptMessage(this, steps * SIZE_STEP, payer, fabric);
        }
        spareBytes -= Wire.cost(kept.record.length);
        kept.intake = payer;
        kept.fabric = fabric;
        return kept;
    }
}
