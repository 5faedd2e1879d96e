package dev.weft.client.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.google.protobuf.Timestamp;
import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.fabric.Text;
import java.lang.reflect.Type;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DefaultTyping;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;

class CodecTest {
    private static final Codec<Order> ORDERS = JsonCodec.of(Order.class);

    record Order(String itemName, int count) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(value = Paid.class, name = "paid"))
    interface Event {}

    record Paid(int cents) implements Event {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    interface ByClass {}

    record Chosen(int x) implements ByClass {}

    static Stream<Object[]> values() {
        return Stream.of(
                new Object[] {byte[].class, new byte[] {0, -1}, "application/octet-stream"},
                new Object[] {String.class, "grüß 😀", "text/plain;charset=utf-8"},
                new Object[] {Order.class, new Order("tea", 2), "application/json"},
                new Object[] {Event.class, new Paid(5), "application/json"},
                new Object[] {new TypeReference<List<Event>>() {}.getType(), List.of(new Paid(5)), "application/json"},
                new Object[] {
                    Timestamp.class, Timestamp.newBuilder().setSeconds(7).build(), "application/protobuf"
                });
    }

    @ParameterizedTest
    @MethodSource("values")
    void aValueComesBackAsItWasSent(Type type, Object value, String contentType) {
        Codec<Object> codec = Codecs.defaults().forType(type);

        Payload payload = codec.write(value);

        assertThat(payload.headers()).containsExactly(Map.entry("content-type", contentType));
        assertThat(codec.read(new Message("s", payload.parts().get(0).array(), payload.headers())))
                .isEqualTo(value);
    }

    @Test
    void theContentTypeMayBeMissingOrSpeltOtherwiseButNotAnother() {
        byte[] json = "{\"itemName\":\"tea\",\"count\":2}".getBytes(UTF_8);
        for (Map<String, String> headers : List.of(
                Map.<String, String>of(),
                Map.of("content-type", "Application/JSON ; charset=UTF-8"),
                Map.of("content-type", "application/order+json"))) {
            assertThat(ORDERS.read(new Message("s", json, headers))).isEqualTo(new Order("tea", 2));
        }
        assertRefused(
                ORDERS,
                new Message("s", json, Map.of("content-type", "application/x-java-serialized-object")),
                "application/json is expected");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "{", "[1]", "{\"count\":1} more", "{\"count\":\"\\u001b[2J\\nx\"}"})
    void badJsonIsRefusedInOnePrintableLine(String json) {
        assertRefused(ORDERS, message(json), "cannot be read as application/json");
    }

    @Test
    void badTextAndProtobufAreRefused() {
        var bad = new Message("s", new byte[] {-1, -1});
        assertRefused(Codec.text(), bad, "not UTF-8");
        assertRefused(ProtobufCodec.of(Timestamp.class), bad, "application/protobuf");
    }

    @Test
    void theSenderCannotChooseAClass() {
        String name = Chosen.class.getName();
        JsonMapper lax = JsonMapper.builder()
                .activateDefaultTyping(
                        BasicPolymorphicTypeValidator.builder()
                                .allowIfBaseType(Object.class)
                                .build(),
                        DefaultTyping.JAVA_LANG_OBJECT)
                .build();
        String wrapped = "[\"" + name + "\",{\"x\":1}]";
        assertThat(lax.readValue(wrapped, Object.class)).as("the control").isEqualTo(new Chosen(1));

        assertThat(JsonCodec.of(lax, Object.class).read(message(wrapped))).isEqualTo(List.of(name, Map.of("x", 1)));
        assertRefused(JsonCodec.of(ByClass.class), message("{\"@class\":\"" + name + "\",\"x\":1}"), name);
        assertRefused(JsonCodec.of(Class.class), message('"' + name + '"'), "may not name a class");
    }

    @Test
    void aMappersSettingsApply() {
        JsonMapper snake = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build();

        assertThat(JsonCodec.codecs(snake).forType(Order.class).encode(new Order("tea", 2)))
                .asString(UTF_8)
                .contains("item_name");
    }

    @Test
    void withoutJacksonAndProtobufTextWorksAndJsonNamesWhatIsMissing() throws Exception {
        URL[] sdk = Stream.of(Codecs.class, Text.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (var loader = new URLClassLoader(sdk, ClassLoader.getPlatformClassLoader())) {
            Class<?> type = loader.loadClass(Codecs.class.getName());
            Object codecs = type.getMethod("defaults").invoke(null);
            var forType = type.getMethod("forType", Type.class);

            assertThat(forType.invoke(codecs, String.class)).isNotNull();
            assertThatThrownBy(() -> forType.invoke(codecs, Order.class))
                    .cause()
                    .hasMessageContaining("jackson-databind");
        }
    }

    static Message message(String text) {
        return new Message("s", text.getBytes(UTF_8));
    }

    static void assertRefused(Codec<?> codec, Message message, String words) {
        assertThatThrownBy(() -> codec.read(message))
                .hasFieldOrPropertyWithValue("reason", WeftException.Reason.BAD_PAYLOAD)
                .hasMessageContaining(words)
                .message()
                .doesNotContainPattern("\\p{Cntrl}");
    }
}
