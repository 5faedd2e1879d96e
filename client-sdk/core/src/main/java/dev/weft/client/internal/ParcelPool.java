package dev.weft.client.internal;

import dev.weft.protocol.MessageView;
import java.util.ArrayDeque;
import org.agrona.BitUtil;

/** The parcels of a subscription that must not allocate. They come back in the order in which they left. Needs the client's lock. */
final class ParcelPool {
    private static final int MAX_BYTES = 4 * 1024 * 1024;
    private static final int PARCEL_OVERHEAD = 96;

    private final ArrayDeque<Parcel> parcels = new ArrayDeque<>();
    private int bytes;

    Parcel fill(String subject, MessageView run) {
        Parcel parcel = parcels.peek();
        if (parcel != null && parcel.isSpent) {
            parcels.remove();
            bytes -= PARCEL_OVERHEAD + parcel.capacity();
            parcel.isSpent = false;
        } else {
            parcel = new Parcel();
        }
        int capacity = BitUtil.findNextPositivePowerOfTwo(run.length() - run.payloadsStart());
        if (bytes + Math.max(capacity, parcel.capacity()) > MAX_BYTES) {
            return Parcel.of(subject, run, null);
        }
        if (parcel.capacity() < capacity) {
            parcel.reserve(capacity);
        }
        parcels.add(parcel);
        bytes += PARCEL_OVERHEAD + parcel.capacity();
        return parcel.fill(subject, run, null);
    }
}
