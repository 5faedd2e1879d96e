package dev.weft.client.internal;

import dev.weft.client.Message;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import org.jspecify.annotations.Nullable;

/**
 * A run of messages as it came, or one large message.
 *
 * @param bytes the payloads, each behind its length; or the large payload alone
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Parcel(
        String subject,
        Kind kind,
        long senderId,
        long callId,
        int envelopeCost,
        int headersLength,
        byte[] bytes,
        boolean isLarge) {
    static Parcel of(String subject, MessageView view, byte @Nullable [] largePayload) {
        return new Parcel(
                subject,
                view.kind(),
                view.publisherId(),
                view.callId(),
                view.envelopeCost(),
                view.headersLength(),
                largePayload == null ? view.copyPayloads() : largePayload,
                largePayload != null);
    }

    /** The index after the message at this one. The first is at zero. */
    int end(int index) {
        return isLarge ? bytes.length : index + Wire.PAYLOAD_PREFIX_LENGTH + Envelope.payloadLength(bytes, index);
    }

    Message first() {
        return message(0, end(0));
    }

    Message message(int index, int end) {
        return HeaderCodec.message(
                subject, bytes, isLarge ? 0 : index + Wire.PAYLOAD_PREFIX_LENGTH, end, headersLength);
    }
}
