package dev.weft.spring.internal.aot;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import java.lang.reflect.Method;
import java.lang.reflect.TypeVariable;
import java.util.HashSet;
import java.util.Set;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** The hints for a method that sends or receives messages: for calling it, and for encoding what it takes and returns. */
final class MessageHints {
    private MessageHints() {}

    /** The owner gives the method's type variables their values. */
    static void register(RuntimeHints hints, Class<?> owner, Method method) {
        hints.reflection().registerMethod(method, ExecutableMode.INVOKE);
        var types = new HashSet<Class<?>>();
        collect(ResolvableType.forMethodReturnType(method, owner), types);
        for (int i = 0; i < method.getParameterCount(); i++) {
            collect(ResolvableType.forMethodParameter(method, i, owner), types);
        }
        for (Class<?> type : types) {
            Method protobuf = ClassUtils.getMethodIfAvailable(type, "getDefaultInstance");
            if (protobuf != null) {
                hints.reflection().registerMethod(protobuf, ExecutableMode.INVOKE);
            } else if (type != Message.class
                    && type != Payload.class
                    && !type.getName().startsWith("reactor.")) {
                new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(), type);
            }
        }
    }

    private static void collect(ResolvableType type, Set<Class<?>> types) {
        Class<?> plain = type.resolve();
        // A variable may be its own bound's argument.
        if (plain != null && (types.add(plain) || !(type.getType() instanceof TypeVariable))) {
            for (ResolvableType argument : type.getGenerics()) {
                collect(argument, types);
            }
        }
    }
}
