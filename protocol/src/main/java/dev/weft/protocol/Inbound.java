package dev.weft.protocol;

import dev.weft.protocol.sbe.ChunkDecoder;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.MessageDecoder;
import dev.weft.protocol.sbe.OfferDecoder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Takes messages from a session. Memory is set aside before the other end may use it: an allowance for records, and the
 * whole length of a large payload. So whatever arrives can be read at once, and control records never wait behind data.
 */
public final class Inbound {
    /** Short enough that an envelope still fits a record when it is offered on the next hop. */
    private static final int MAX_ENVELOPE_LENGTH = Wire.MAX_RECORD_LENGTH / 2;

    private static final int USUAL_ENVELOPE_LENGTH = 64 + Subjects.MAX_LENGTH;

    private static final int BYTES_BETWEEN_REPORTS = 128 * 1024;

    private final Session session;
    private final ControlWriter control;
    private final Intake intake;
    private final NanoClock clock;
    private final RecordHandler handler;
    private final MessageView view = new MessageView();
    private final RecordReader envelopeReader = new RecordReader();
    private final UnsafeBuffer envelopeBuffer = new UnsafeBuffer();
    private final List<Arrival> arrivals = new ArrayList<>();
    private final ArrayDeque<Arrival> spareArrivals = new ArrayDeque<>(1);
    private final Window window;
    private int granted;
    private int spent;
    private boolean paused;

    /** A large message on its way in. */
    private static final class Arrival {
        int id;
        byte[] envelope = new byte[USUAL_ENVELOPE_LENGTH];
        int envelopeLength;
        int length;
        long series;
        long publishedNs;

        /** Whether its bytes come in parts, which its origin must be told of. */
        boolean isRelayed;

        int reported;

        @Nullable
        LargePayload payload;
    }

    Inbound(Session session, ControlWriter control, Intake intake, NanoClock clock, RecordHandler handler) {
        this.session = session;
        this.control = control;
        this.intake = intake;
        this.clock = clock;
        this.handler = handler;
        window = new Window(intake.window(), intake.growth(), clock.nanoTime());
    }

    /** Grants no more room, so that the other end soon has to stop. */
    public void pause() {
        paused = true;
    }

    public void resume() {
        paused = false;
        session.wake();
    }

    /** Gives back all that is set aside, and returns how many large messages were cut short. */
    public int close() {
        paused = true;
        int unfinished = arrivals.size();
        List.copyOf(arrivals).forEach(this::forget);
        intake.small().give(paidFor(granted));
        granted = 0;
        window.close();
        return unfinished;
    }

    /** The payload of an accepted offer, while it is arriving. */
    public @Nullable LargePayload payloadOf(int transferId) {
        Arrival arrival = find(transferId);
        return arrival == null ? null : arrival.payload;
    }

    /** Takes what is new in a part. It may have come by any session, and after its transfer has ended. */
    public void onPart(int transferId, int start, DirectBuffer bytes) {
        Arrival arrival = find(transferId);
        if (arrival == null || arrival.payload == null || start > arrival.payload.filled) {
            return;
        }
        if (start < 0 || bytes.capacity() > arrival.length - start) {
            throw new ProtocolException("a part lies outside its payload");
        }
        LargePayload payload = arrival.payload;
        int known = payload.filled - start;
        arrival.isRelayed = true;
        if (known < bytes.capacity()) {
            bytes.getBytes(known, payload.bytes, payload.filled, bytes.capacity() - known);
            payload.filled = start + bytes.capacity();
        }
        if (payload.filled == arrival.length) {
            deliverRelayed();
        } else if (payload.filled - arrival.reported >= BYTES_BETWEEN_REPORTS) {
            report(arrival);
        }
    }

    void tick() {
        for (int i = 0; i < arrivals.size(); i++) {
            report(arrivals.get(i));
        }
    }

    /** Whether a large message is on its way in. */
    public boolean hasArrivals() {
        return !arrivals.isEmpty();
    }

    /** Whether the other end waits for memory, or a large message is on its way in. */
    boolean isBusy() {
        return !paused && (isGrantDue() || hasArrivals());
    }

    void grantRoom() {
        if (paused) {
            return;
        }
        if (spent >= window.size() / 4) {
            window.onTaken(spent, false, clock.nanoTime());
            spent = 0;
        }
        int size = window.size();
        if (isGrantDue() && intake.small().tryTake(paidFor(size) - paidFor(granted))) {
            control.allowance(size - granted);
            granted = size;
        }
        for (int i = 0; i < arrivals.size(); i++) {
            Arrival arrival = arrivals.get(i);
            // A series is sent in order, so memory for a later message could be what an earlier one waits for without
            // end.
            if (arrival.payload == null
                    && !isBehind(i, earlier -> earlier.payload == null)
                    && intake.large().tryTake(arrival.length)) {
                arrival.payload = intake.payloads().obtain(arrival.length);
                control.accept(arrival.id);
            }
        }
    }

    void onMessage(RecordReader record) {
        view.wrap(record);
        requireLengths(view.shortestPayload(), view.longestPayload());
        if (view.count() > 1 && view.kind() != Kind.PUBLISH && view.kind() != Kind.REPLY) {
            throw new ProtocolException("a run is of the kind " + view.kind());
        }
        spend(view.cost());
        view.publishedNs(publishedNs(view.stamp()));
        handler.onMessage(view, null);
    }

    void onOffer(OfferDecoder offer) {
        if (offer.payloadLength() <= 0 || offer.envelopeLength() > MAX_ENVELOPE_LENGTH) {
            throw new ProtocolException("an offer has no payload or too long an envelope");
        }
        if (arrivals.size() == Wire.MAX_TRANSFERS || find(offer.transferId()) != null) {
            throw new ProtocolException("an offer repeats an id or passes the limit of " + Wire.MAX_TRANSFERS);
        }
        Arrival arrival = spareArrivals.isEmpty() ? new Arrival() : spareArrivals.removeLast();
        arrival.id = offer.transferId();
        arrival.length = offer.payloadLength();
        arrival.isRelayed = false;
        arrival.reported = 0;
        arrival.envelopeLength = offer.envelopeLength();
        if (arrival.envelopeLength > arrival.envelope.length) {
            arrival.envelope = new byte[arrival.envelopeLength];
        }
        offer.getEnvelope(arrival.envelope, 0, arrival.envelopeLength);
        viewEnvelope(arrival);
        arrival.series = view.seriesHash();
        requireLengths(arrival.length, arrival.length);
        arrival.publishedNs = publishedNs(view.stamp());
        spend(view.cost());
        intake.small().take(Wire.cost(arrival.envelopeLength));
        arrivals.add(arrival);
    }

    void onChunk(ChunkDecoder chunk) {
        Arrival arrival = find(chunk.transferId());
        if (arrival == null
                || arrival.payload == null
                || chunk.partLength() > arrival.length - arrival.payload.filled) {
            throw new ProtocolException("a chunk belongs to no accepted offer");
        }
        LargePayload payload = arrival.payload;
        payload.filled += chunk.getPart(payload.bytes, payload.filled, chunk.partLength());
        if (payload.filled == arrival.length) {
            deliver(arrival, payload);
            deliverRelayed();
        }
    }

    void onWithdraw(int transferId) {
        Arrival arrival = find(transferId);
        if (arrival == null) {
            throw new ProtocolException("a transfer that was never offered is withdrawn");
        }
        forget(arrival);
        deliverRelayed();
    }

    /** A payload that came another way may be whole before an earlier one of its series. */
    private void deliverRelayed() {
        for (int i = 0; i < arrivals.size(); ) {
            Arrival arrival = arrivals.get(i);
            LargePayload payload = arrival.payload;
            if (payload != null && payload.filled == arrival.length && !isBehind(i, earlier -> true)) {
                control.received(arrival.id, arrival.length);
                deliver(arrival, payload);
            } else {
                i++;
            }
        }
    }

    private void report(Arrival arrival) {
        int bytes = arrival.payload == null ? 0 : Math.min(arrival.payload.filled, arrival.length - 1);
        if (arrival.isRelayed && bytes > arrival.reported) {
            arrival.reported = bytes;
            control.received(arrival.id, bytes);
        }
    }

    private void deliver(Arrival arrival, LargePayload payload) {
        payload.keep(intake.large());
        forget(arrival);
        viewEnvelope(arrival);
        view.publishedNs(arrival.publishedNs);
        view.large(payload);
        try {
            handler.onMessage(view, payload.bytes);
        } finally {
            view.large(null);
            payload.letGo(intake.large());
        }
    }

    /** Whether such a message of the same series is ahead of this one. */
    private boolean isBehind(int index, Predicate<Arrival> such) {
        for (int i = 0; i < index; i++) {
            if (arrivals.get(i).series == arrivals.get(index).series && such.test(arrivals.get(i))) {
                return true;
            }
        }
        return false;
    }

    private void viewEnvelope(Arrival arrival) {
        envelopeBuffer.wrap(arrival.envelope, 0, arrival.envelopeLength);
        envelopeReader.wrap(envelopeBuffer, 0, arrival.envelopeLength);
        if (!envelopeReader.next()
                || envelopeReader.templateId() != MessageDecoder.TEMPLATE_ID
                || envelopeReader.length() != arrival.envelopeLength) {
            throw new ProtocolException("an offer's envelope is not one Message record");
        }
        view.wrap(envelopeReader);
        if (view.count() != 1 || view.payloadBytes() != 0) {
            throw new ProtocolException("an offer's envelope has a payload");
        }
    }

    private @Nullable Arrival find(int transferId) {
        for (int i = 0; i < arrivals.size(); i++) {
            if (arrivals.get(i).id == transferId) {
                return arrivals.get(i);
            }
        }
        return null;
    }

    private void forget(Arrival arrival) {
        arrivals.remove(arrival);
        intake.small().give(Wire.cost(arrival.envelopeLength));
        if (arrival.payload != null) {
            arrival.payload.letGo(intake.large());
            arrival.payload = null;
        }
        if (arrival.envelope.length == USUAL_ENVELOPE_LENGTH) {
            spareArrivals.add(arrival);
        }
    }

    /** Of the message in the view. Both lengths include its headers. */
    private void requireLengths(int shortest, int longest) {
        if (shortest < view.headersLength()) {
            throw new ProtocolException("a message is shorter than its headers");
        }
        int payloadLength = longest - view.headersLength();
        if (payloadLength > intake.maxMessageLength()) {
            throw new ProtocolException(
                    "a message has " + payloadLength + " bytes, and the limit is " + intake.maxMessageLength());
        }
    }

    private void spend(int cost) {
        if (cost > granted) {
            throw new ProtocolException("more was sent than the allowance permits");
        }
        intake.small().give(paidFor(granted) - paidFor(granted - cost));
        granted -= cost;
        spent += cost;
    }

    private boolean isGrantDue() {
        return granted <= window.size() / 4 * 3;
    }

    private int paidFor(int allowance) {
        return Math.max(0, allowance - intake.unpaid());
    }

    /** Hosts share no clock, so between them a stamp is an age, to which the way here adds half a round trip. */
    private long publishedNs(long stamp) {
        return stamp == 0 || session.sharesClock() ? stamp : clock.nanoTime() - stamp - session.oneWayNs();
    }
}
