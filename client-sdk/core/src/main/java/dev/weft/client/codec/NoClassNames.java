package dev.weft.client.codec;

import tools.jackson.core.JsonParser;
import tools.jackson.databind.DatabindContext;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.PolymorphicTypeValidator;
import tools.jackson.databind.module.SimpleModule;

/** Closes the ways in which JSON can make Jackson load a class: type ids, and values or keys of the type {@code Class}. */
final class NoClassNames {
    private static final class Validator extends PolymorphicTypeValidator.Base {
        private static final long serialVersionUID = 1L;

        @Override
        public Validity validateSubClassName(DatabindContext context, JavaType base, String name) {
            return Validity.DENIED;
        }
    }

    private static final class Values<T> extends ValueDeserializer<T> {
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

    private NoClassNames() {}

    static JsonMapper in(JsonMapper mapper) {
        var refusals = new SimpleModule(NoClassNames.class.getName())
                .addDeserializer(Class.class, new Values<>())
                .addDeserializer(JavaType.class, new Values<>())
                .addKeyDeserializer(Class.class, new Keys());
        return mapper.rebuild()
                .deactivateDefaultTyping()
                .polymorphicTypeValidator(new Validator())
                .addModule(refusals)
                .build();
    }
}
