package dev.weft.client.codec;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.jsontype.PolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;

/** Like {@link NoClassNames}, with the types of Jackson 2. */
final class NoClassNamesInJackson2 {
    /** The mapper's own {@code copy} fails for a subclass that does not override it. */
    private static final class Copy extends ObjectMapper {
        private static final long serialVersionUID = 1L;

        Copy(ObjectMapper original) {
            super(original);
        }
    }

    private static final class Validator extends PolymorphicTypeValidator.Base {
        private static final long serialVersionUID = 1L;

        @Override
        public Validity validateSubClassName(MapperConfig<?> config, JavaType base, String name) {
            return Validity.DENIED;
        }
    }

    private static final class Values<T> extends JsonDeserializer<T> {
        @Override
        public T deserialize(JsonParser parser, DeserializationContext context) {
            throw new IllegalArgumentException(Json.NO_CLASS_NAMES);
        }
    }

    private static final class Keys extends KeyDeserializer {
        @Override
        public Object deserializeKey(String key, DeserializationContext context) {
            throw new IllegalArgumentException(Json.NO_CLASS_NAMES);
        }
    }

    private NoClassNamesInJackson2() {}

    static ObjectMapper in(ObjectMapper mapper) {
        return new Copy(mapper)
                .deactivateDefaultTyping()
                .setPolymorphicTypeValidator(new Validator())
                .registerModule(new SimpleModule(NoClassNamesInJackson2.class.getName())
                        .addDeserializer(Class.class, new Values<>())
                        .addDeserializer(JavaType.class, new Values<>())
                        .addKeyDeserializer(Class.class, new Keys()));
    }
}
