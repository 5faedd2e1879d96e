package dev.weft.client.codec;

import java.lang.reflect.Type;

/** What the codecs of both versions of Jackson have in common. */
final class Json {
    static final String MEDIA_TYPE = "application/json";
    static final String NO_CLASS_NAMES = "a message may not name a class";

    private Json() {}

    static boolean includes(String mediaType) {
        return mediaType.equals(MEDIA_TYPE) || mediaType.endsWith("+json");
    }

    /** The declared type gives a collection's elements their type ids, but would cut a subclass down to it. */
    static boolean isWrittenAsDeclared(Type type) {
        return !(type instanceof Class<?>);
    }
}
