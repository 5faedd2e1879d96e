package dev.weft.protocol;

import dev.weft.protocol.sbe.ChunkDecoder;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.MessageDecoder;
import dev.weft.protocol.sbe.OfferDecoder;
import java.util.ArrayList;
import java.util.List;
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

    private final Session session;
    private final ControlWriter control;
    private final Intake intake;
    private final NanoClock clock;
    private final RecordHandler handler;
    private final MessageView view = new MessageView();
    private final RecordReader envelopeReader = new RecordReader();
    private final List<Arrival> arrivals = new ArrayList<>();
    private int granted;
    private boolean paused;

    /** A large message on its way in. */
    private static final class Arrival {
        final int id;
        final byte[] envelope;
        final int length;
        long publishedNs;
        byte @Nullable [] payload;
        int received;

        Arrival(int id, byte[] envelope, int length) {
            this.id = id;
            this.envelope = envelope;
            this.length = length;
        }
    }

    Inbound(Session session, ControlWriter control, Intake intake, NanoClock clock, RecordHandler handler) {
        this.session = session;
        this.control = control;
        this.intake = intake;
        this.clock = clock;
        this.handler = handler;
    }

    /** Grants no more room, so that the other end soon has to stop. */
    public void pause() {
        paused = true;
    }

    public void resume() {
        paused = false;
    }

    /** Gives back all that is set aside, and returns how many large messages were cut short. */
    public int close() {
        paused = true;
        int unfinished = arrivals.size();
        List.copyOf(arrivals).forEach(this::forget);
        intake.small().give(granted);
        granted = 0;
        return unfinished;
    }

    boolean hasArrivals() {
        return !arrivals.isEmpty();
    }

    void grantRoom() {
        if (paused) {
            return;
        }
        int owed = intake.window() - granted;
        if (owed >= intake.window() / 4 && intake.small().tryTake(owed)) {
            granted += owed;
            control.allowance(owed);
        }
        for (int i = 0; i < arrivals.size(); i++) {
            Arrival arrival = arrivals.get(i);
            if (arrival.payload == null && intake.large().tryTake(arrival.length)) {
                arrival.payload = new byte[arrival.length];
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
        var arrival = new Arrival(offer.transferId(), new byte[offer.envelopeLength()], offer.payloadLength());
        offer.getEnvelope(arrival.envelope, 0, arrival.envelope.length);
        viewEnvelope(arrival.envelope);
        requireLengths(arrival.length, arrival.length);
        arrival.publishedNs = publishedNs(view.stamp());
        spend(view.cost());
        intake.small().take(Wire.cost(arrival.envelope.length));
        arrivals.add(arrival);
    }

    void onChunk(ChunkDecoder chunk) {
        Arrival arrival = find(chunk.transferId());
        if (arrival == null || arrival.payload == null || chunk.partLength() > arrival.length - arrival.received) {
            throw new ProtocolException("a chunk belongs to no accepted offer");
        }
        byte[] payload = arrival.payload;
        arrival.received += chunk.getPart(payload, arrival.received, chunk.partLength());
        if (arrival.received == arrival.length) {
            forget(arrival);
            viewEnvelope(arrival.envelope);
            view.publishedNs(arrival.publishedNs);
            handler.onMessage(view, payload);
        }
    }

    void onWithdraw(int transferId) {
        Arrival arrival = find(transferId);
        if (arrival == null) {
            throw new ProtocolException("a transfer that was never offered is withdrawn");
        }
        forget(arrival);
    }

    private void viewEnvelope(byte[] envelope) {
        envelopeReader.wrap(new UnsafeBuffer(envelope), 0, envelope.length);
        if (!envelopeReader.next()
                || envelopeReader.templateId() != MessageDecoder.TEMPLATE_ID
                || envelopeReader.length() != envelope.length) {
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
        intake.small().give(Wire.cost(arrival.envelope.length));
        if (arrival.payload != null) {
            intake.large().give(arrival.length);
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
        granted -= cost;
        intake.small().give(cost);
    }

    /** Hosts share no clock, so between them a stamp is an age, to which the way here adds half a round trip. */
    private long publishedNs(long stamp) {
        return stamp == 0 || session.sharesClock() ? stamp : clock.nanoTime() - stamp - session.oneWayNs();
    }
}
