package dev.weft.client.codec;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;

/**
 * Protocol Buffers. It needs the dependency {@code com.google.protobuf:protobuf-java}.
 *
 * @param <T> a generated message class
 */
public final class ProtobufCodec<T extends MessageLite> implements Codec<T> {
    private static final String CONTENT_TYPE_WRITTEN = "application/protobuf";

    private final Class<T> type;
    private final Parser<? extends MessageLite> parser;

    private ProtobufCodec(Class<T> type) {
        this.type = type;
        try {
            parser =
                    type.cast(type.getMethod("getDefaultInstance").invoke(null)).getParserForType();
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(
                    type.getName() + " has no default instance. Give a message class that protoc has generated.", e);
        }
    }

    /** The codec for a generated message class. */
    public static <T extends MessageLite> Codec<T> of(Class<T> type) {
        return new ProtobufCodec<>(type);
    }

    static Codec<?> ofUnchecked(Class<?> type) {
        return of(type.asSubclass(MessageLite.class));
    }

    @Override
    public String contentType() {
        return CONTENT_TYPE_WRITTEN;
    }

    @Override
    public boolean reads(String mediaType) {
        return mediaType.equals(CONTENT_TYPE_WRITTEN) || mediaType.equals("application/x-protobuf");
    }

    @Override
    public byte[] encode(T value) {
        return value.toByteArray();
    }

    @Override
    public T decode(byte[] bytes) {
        try {
            return type.cast(parser.parseFrom(bytes));
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }
}
