package dev.weft.client.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.function.Function;

/** The codecs that need no library. */
final class PlainCodecs {
    static final Codec<byte[]> BYTES = new OfAnyType<>("application/octet-stream", bytes -> bytes, bytes -> bytes);
    static final Codec<String> TEXT =
            new OfAnyType<>("text/plain;charset=utf-8", text -> text.getBytes(UTF_8), PlainCodecs::decodeText);

    private record OfAnyType<T>(String contentType, Function<T, byte[]> encoder, Function<byte[], T> decoder)
            implements Codec<T> {
        @Override
        public byte[] encode(T value) {
            return encoder.apply(value);
        }

        @Override
        public T decode(byte[] bytes) {
            return decoder.apply(bytes);
        }

        @Override
        public boolean reads(String mediaType) {
            return true;
        }
    }

    private PlainCodecs() {}

    private static String decodeText(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("it is not UTF-8", e);
        }
    }
}
