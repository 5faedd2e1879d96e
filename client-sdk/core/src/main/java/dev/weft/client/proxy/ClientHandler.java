package dev.weft.client.proxy;

import dev.weft.client.WeftException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks all methods of a client's interface when it is made, and dispatches the calls. */
final class ClientHandler implements InvocationHandler {
    private static final Object[] NO_ARGUMENTS = {};

    private final Class<?> type;
    private final Map<Method, ClientMethod> methods = new HashMap<>();

    ClientHandler(Class<?> type, Function<Method, ClientMethod> parser) {
        this.type = type;
        for (Method method : type.getMethods()) {
            boolean annotated =
                    method.isAnnotationPresent(WeftRequest.class) || method.isAnnotationPresent(WeftPublish.class);
            boolean isAbstract = Modifier.isAbstract(method.getModifiers());
            try {
                if (isAbstract && !isOfObject(method)) {
                    methods.put(method, parser.apply(method));
                } else if (annotated && !method.isBridge()) {
                    throw new IllegalArgumentException("It has a body. Remove that, or the annotation.");
                }
            } catch (IllegalArgumentException | WeftException e) {
                throw new IllegalArgumentException(
                        "The client method " + type.getName() + "." + method.getName() + " cannot be used. "
                                + e.getMessage(),
                        e);
            }
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // a proxy equals only itself
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given) throws Throwable {
        @Nullable Object[] arguments = given == null ? NO_ARGUMENTS : given;
        ClientMethod remote = methods.get(method);
        if (remote != null) {
            return remote.call(arguments);
        }
        if (method.isDefault()) {
            Class<?> owner = method.getDeclaringClass();
            return Modifier.isPublic(owner.getModifiers())
                    ? InvocationHandler.invokeDefault(proxy, method, arguments)
                    : MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
                            .unreflectSpecial(method, owner)
                            .asFixedArity()
                            .bindTo(proxy)
                            .invokeWithArguments(arguments);
        }
        return switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            default -> "Weft client " + type.getName();
        };
    }

    private static boolean isOfObject(Method method) {
        return Arrays.stream(Object.class.getMethods())
                .anyMatch(own -> own.getName().equals(method.getName())
                        && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
    }
}
