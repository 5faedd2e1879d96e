package dev.weft.protocol.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.ProtocolException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Encodes Java records, for the wire and for the disk. A record is its i32 length and its components in order. So a later version may
 * add components at the end: a reader passes over those that it does not know, and takes those that are missing for zero or empty.
 *
 * <p>Numbers, booleans and the ordinals of enums are {@linkplain ByteWriter#putVarint varints}. Text, bytes and lists follow their
 * length. In a {@code long[]} each number is written as its distance from the one before. A value of a sealed interface follows its
 * {@link Tag}.
 */
public final class Records {
    private static final ClassValue<Codec> CODECS = new ClassValue<>() {
        @Override
        protected Codec computeValue(Class<?> type) {
            return type.isRecord() ? ofRecord(type) : ofSealed(type);
        }
    };

    private record Codec(BiConsumer<ByteWriter, Object> writer, Function<ByteReader, Object> reader) {}

    private Records() {}

    public static <T> byte[] encode(Class<T> type, T value) {
        var out = new ByteWriter(128);
        write(out, type, value);
        return out.toArray();
    }

    public static <T> void write(ByteWriter out, Class<T> type, T value) {
        CODECS.get(type).writer.accept(out, value);
    }

    /** Throws a {@link ProtocolException}, or whatever the record's constructor throws. */
    public static <T> T decode(Class<T> type, byte[] bytes) {
        return read(new ByteReader(Bytes.of(bytes)), type);
    }

    public static <T> T read(ByteReader in, Class<T> type) {
        return type.cast(CODECS.get(type).reader.apply(in));
    }

    private static Codec of(Type generic) {
        if (generic instanceof ParameterizedType list) {
            return ofList(of(list.getActualTypeArguments()[0]));
        }
        Class<?> type = (Class<?>) generic;
        if (type == long.class || type == Long.class) {
            return new Codec((out, value) -> out.putVarint((Long) value), ByteReader::getVarint);
        } else if (type == int.class) {
            return new Codec((out, value) -> out.putVarint((Integer) value), in -> (int) in.getVarint());
        } else if (type == boolean.class) {
            return new Codec((out, value) -> out.putVarint((Boolean) value ? 1 : 0), in -> in.getVarint() != 0);
        } else if (type == Bytes.class) {
            return ofBytes(Bytes.class::cast, bytes -> bytes);
        } else if (type == byte[].class) {
            return ofBytes(value -> Bytes.of((byte[]) value), Bytes::copy);
        } else if (type == String.class) {
            return ofBytes(
                    value -> Bytes.of(((String) value).getBytes(UTF_8)),
                    bytes -> new String(bytes.array(), bytes.offset(), bytes.length(), UTF_8));
        } else if (type == long[].class) {
            return new Codec((out, value) -> writeNumbers(out, (long[]) value), Records::readNumbers);
        }
        return type.isEnum() ? ofEnum(type.getEnumConstants()) : CODECS.get(type);
    }

    private static Codec ofBytes(Function<Object, Bytes> from, Function<Bytes, Object> to) {
        return new Codec(
                (out, value) -> {
                    Bytes bytes = from.apply(value);
                    out.putVarint(bytes.length()).put(bytes);
                },
                in -> to.apply(in.take(in.getCount())));
    }

    private static void writeNumbers(ByteWriter out, long[] numbers) {
        out.putVarint(numbers.length);
        for (int i = 0; i < numbers.length; i++) {
            out.putVarint(numbers[i] - (i == 0 ? 0 : numbers[i - 1]));
        }
    }

    private static long[] readNumbers(ByteReader in) {
        var numbers = new long[in.getCount()];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = in.getVarint() + (i == 0 ? 0 : numbers[i - 1]);
        }
        return numbers;
    }

    private static Codec ofEnum(Object[] constants) {
        return new Codec((out, value) -> out.putVarint(Arrays.asList(constants).indexOf(value)), in -> {
            long ordinal = in.getVarint();
            if (ordinal < 0 || ordinal >= constants.length) {
                throw new ProtocolException("a value is of a later version of Weft");
            }
            return constants[(int) ordinal];
        });
    }

    private static Codec ofList(Codec item) {
        return new Codec(
                (out, value) -> {
                    List<?> list = (List<?>) value;
                    out.putVarint(list.size());
                    list.forEach(each -> item.writer.accept(out, each));
                },
                in -> {
                    var list = new ArrayList<>();
                    for (int left = in.getCount(); left > 0; left--) {
                        list.add(item.reader.apply(in));
                    }
                    return list;
                });
    }

    private static Codec ofSealed(Class<?> type) {
        var byTag = new HashMap<Integer, Class<?>>();
        var tags = new HashMap<Class<?>, Integer>();
        for (Class<?> each : type.getPermittedSubclasses()) {
            tags.put(each, each.getAnnotation(Tag.class).value());
            if (byTag.put(tags.get(each), each) != null) {
                throw new IllegalStateException("The tag of " + each + " is taken.");
            }
        }
        return new Codec(
                (out, value) -> CODECS.get(value.getClass())
                        .writer
                        .accept(out.putByte(Objects.requireNonNull(tags.get(value.getClass()))), value),
                in -> {
                    Class<?> tagged = byTag.get(in.getByte());
                    if (tagged == null) {
                        throw new ProtocolException("a record is of another version of Weft");
                    }
                    return CODECS.get(tagged).reader.apply(in);
                });
    }

    private static Codec ofRecord(Class<?> type) {
        RecordComponent[] components = type.getRecordComponents();
        List<Codec> codecs =
                Stream.of(components).map(each -> of(each.getGenericType())).toList();
        Method[] accessors =
                Stream.of(components).map(RecordComponent::getAccessor).toArray(Method[]::new);
        Constructor<?> constructor = reflect(() -> type.getDeclaredConstructor(
                Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new)));
        constructor.setAccessible(true);
        Method.setAccessible(accessors, true);
        return new Codec(
                (out, value) -> {
                    int start = out.putInt(0).length();
                    for (int i = 0; i < accessors.length; i++) {
                        Method accessor = accessors[i];
                        codecs.get(i).writer.accept(out, reflect(() -> accessor.invoke(value)));
                    }
                    out.setInt(start - Integer.BYTES, out.length() - start);
                },
                in -> {
                    var body = new ByteReader(in.take(in.getInt()));
                    var values = new Object[accessors.length];
                    for (int i = 0; i < values.length; i++) {
                        values[i] = codecs.get(i)
                                .reader
                                .apply(body.remaining() > 0 ? body : new ByteReader(Bytes.of(new byte[Integer.BYTES])));
                    }
                    return reflect(() -> constructor.newInstance(values));
                });
    }

    private static <T> T reflect(Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
        }
    }
}
