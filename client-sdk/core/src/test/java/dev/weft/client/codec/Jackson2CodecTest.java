package dev.weft.client.codec;

import static dev.weft.client.codec.CodecTest.assertRefused;
import static dev.weft.client.codec.CodecTest.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import dev.weft.client.codec.CodecTest.ByClass;
import dev.weft.client.codec.CodecTest.Chosen;
import dev.weft.client.codec.CodecTest.Event;
import dev.weft.client.codec.CodecTest.Order;
import dev.weft.client.codec.CodecTest.Paid;
import dev.weft.fabric.Text;
import java.lang.reflect.Type;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Jackson2CodecTest {
    @Test
    void eachVersionOfJacksonReadsWhatTheOtherWrites() {
        Type type = new TypeReference<List<Event>>() {}.getType();
        Codec<List<Event>> two = Jackson2Codec.of(new ObjectMapper(), type);
        Codec<List<Event>> three = Codecs.defaults().forType(type);
        List<Event> events = List.of(new Paid(5));

        assertThat(three.decode(two.encode(events))).isEqualTo(events);
        assertThat(two.decode(three.encode(events))).isEqualTo(events);
        assertThat(two.contentType()).isEqualTo(three.contentType());
        assertThat(Jackson2Codec.of(Order.class).read(message("{\"itemName\":\"tea\",\"count\":2,\"new\":1}")))
                .isEqualTo(new Order("tea", 2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "{", "[1]", "{\"count\":1} more", "{\"count\":\"\\u001b[2J\\nx\"}"})
    void badJsonIsRefusedInOnePrintableLine(String json) {
        assertRefused(Jackson2Codec.of(Order.class), message(json), "cannot be read as application/json");
    }

    @Test
    void theSenderCannotChooseAClass() throws Exception {
        String name = Chosen.class.getName();
        ObjectMapper lax = new ObjectMapper()
                .activateDefaultTyping(
                        BasicPolymorphicTypeValidator.builder()
                                .allowIfBaseType(Object.class)
                                .build(),
                        ObjectMapper.DefaultTyping.JAVA_LANG_OBJECT);
        String wrapped = "[\"" + name + "\",{\"x\":1}]";

        assertThat(Jackson2Codec.of(lax, Object.class).read(message(wrapped))).isEqualTo(List.of(name, Map.of("x", 1)));
        assertThat(lax.readValue(wrapped, Object.class))
                .as("the application's mapper")
                .isEqualTo(new Chosen(1));
        assertRefused(Jackson2Codec.of(ByClass.class), message("{\"@class\":\"" + name + "\",\"x\":1}"), name);
        assertRefused(Jackson2Codec.of(Class.class), message('"' + name + '"'), "may not name a class");
        assertRefused(
                Jackson2Codec.of(lax, new TypeReference<Map<Class<?>, Integer>>() {}.getType()),
                message("{\"" + name + "\":1}"),
                "may not name a class");
    }

    @Test
    void theSettingsOfASubclassOfTheMapperApply() {
        ObjectMapper snake = new ObjectMapper() {}.setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
        assertThat(Jackson2Codec.codecs(snake).forType(Order.class).encode(new Order("tea", 2)))
                .asString(UTF_8)
                .contains("item_name");
    }

    @Test
    void aMapperOfAnotherFormatIsRefused() {
        var yaml = new ObjectMapper(new Yaml());
        assertThatThrownBy(() -> Jackson2Codec.of(yaml, Order.class))
                .hasMessage("The mapper writes YAML. Give one for JSON.");
    }

    @Test
    void withoutJackson3TheDefaultCodecsUseIt() throws Exception {
        URL[] path = Stream.of(Codecs.class, Text.class, ObjectMapper.class, JsonFactory.class, JsonTypeInfo.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (var loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
            Class<?> codecs = loader.loadClass(Codecs.class.getName());
            Object codec = codecs.getMethod("forType", Type.class)
                    .invoke(codecs.getMethod("defaults").invoke(null), Order.class);

            assertThat((byte[])
                            codec.getClass().getMethod("encode", Object.class).invoke(codec, new Order("tea", 2)))
                    .asString(UTF_8)
                    .isEqualTo("{\"itemName\":\"tea\",\"count\":2}");
        }
    }

    private static final class Yaml extends JsonFactory {
        @Override
        public String getFormatName() {
            return "YAML";
        }

        @Override
        public JsonFactory copy() {
            return new Yaml();
        }
    }
}
