package dev.weft.spring.internal;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;
import reactor.core.publisher.Flux;

/** A listener's method: what kind it is, and how to call it through the bean's proxy. */
final class Signature {
    private final Object bean;
    private final Class<?> owner;
    private final ResolvableType genericOwner;
    private final Method invocable;
    private final List<MethodParameter> parameters;
    private final @Nullable ReactiveAdapter adapter;
    private final ResolvableType reply;

    /** The declared type is that of the bean's definition, which may tell what its class's type variables stand for. */
    Signature(Object bean, Class<?> owner, ResolvableType declared, Method method) {
        OtherBrokers.refuseIn(owner, method);
        this.bean = bean;
        this.owner = owner;
        invocable = invocable(bean, owner, method);
        genericOwner = declared.toClass() == owner ? declared : ResolvableType.forClass(owner);
        parameters = List.of(new AnnotatedMethod(method).getMethodParameters());
        parameters.forEach(parameter -> parameter.initParameterNameDiscovery(new DefaultParameterNameDiscoverer()));
        ResolvableType returned = typeOf(new MethodParameter(method, -1));
        adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(returned.toClass());
        if (adapter != null && adapter.isNoValue()) {
            reply = ResolvableType.forClass(Void.class);
        } else {
            reply = adapter != null || returned.toClass() == Optional.class ? returned.getGeneric() : returned;
        }
        if (reply.resolve() == null) {
            throw new IllegalArgumentException("What it returns does not say whether it replies. Name the type of the"
                    + " reply, or return void or Mono<Void>.");
        }
        if (Future.class.isAssignableFrom(reply.toClass())
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(reply.toClass()) != null) {
            throw new IllegalArgumentException(
                    "Its reply would be a " + reply.toClass().getSimpleName()
                            + ", which nothing waits for. Return one Mono, Flux or CompletableFuture; flatMap joins two.");
        }
        if (adapter == null
                && (AnnotatedElementUtils.hasAnnotation(method, Async.class)
                        || AnnotatedElementUtils.hasAnnotation(owner, Async.class))) {
            throw new IllegalArgumentException("It is @Async, so its messages would queue without limit, and be lost at"
                    + " shutdown. Remove @Async, and set the listener's concurrency.");
        }
    }

    Class<?> owner() {
        return owner;
    }

    /** They have the annotations of the methods that this one overrides as well. */
    List<MethodParameter> parameters() {
        return parameters;
    }

    ResolvableType typeOf(MethodParameter parameter) {
        return ResolvableType.forMethodParameter(parameter, genericOwner);
    }

    static String describe(MethodParameter parameter) {
        return "Parameter " + (parameter.getParameterIndex() + 1);
    }

    ResolvableType reply() {
        return reply;
    }

    boolean replies() {
        return reply.toClass() != void.class && reply.toClass() != Void.class;
    }

    boolean isReactive() {
        return adapter != null;
    }

    boolean takesFlux() {
        return parameters.stream().anyMatch(parameter -> parameter.getParameterType() == Flux.class);
    }

    /** Calls the method now. Returns a Publisher if it is reactive, and otherwise its reply if it has one. */
    @Nullable
    Object call(@Nullable Object... arguments) throws InvocationTargetException, IllegalAccessException {
        Object result = invocable.invoke(bean, arguments);
        if (adapter != null) {
            return adapter.toPublisher(Objects.requireNonNull(
                    result, "The listener returned null. Return an empty Mono or Flux instead."));
        }
        return result instanceof Optional<?> optional ? optional.orElse(null) : result;
    }

    private static Method invocable(Object bean, Class<?> owner, Method method) {
        int modifiers = method.getModifiers();
        if (AopUtils.isCglibProxy(bean) && (Modifier.isFinal(modifiers) || Modifier.isPrivate(modifiers))) {
            throw new IllegalArgumentException(
                    "Its bean is a proxy, which cannot pass the call on. Make the method neither private nor final.");
        }
        Method invocable = method.getDeclaringClass().isInstance(bean) ? method : inInterfaces(bean, owner, method);
        ReflectionUtils.makeAccessible(invocable);
        return invocable;
    }

    /** A generic interface declares the method with other parameter types. */
    private static Method inInterfaces(Object proxy, Class<?> owner, Method method) {
        return Stream.of(proxy.getClass().getInterfaces())
                .flatMap(type -> Stream.of(type.getMethods()))
                .filter(declared ->
                        AopUtils.getMostSpecificMethod(declared, owner).equals(method))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "Its bean is a proxy that lacks the method. Declare it in one of the bean's interfaces."));
    }
}
