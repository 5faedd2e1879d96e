package dev.weft.spring.internal;

import dev.weft.fabric.Text;
import dev.weft.spring.WeftListeners;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** All of an application's listeners. They are found after the beans are made, since those may depend on this one. */
public final class Containers implements WeftListeners, SmartInitializingSingleton {
    /** Of listeners that share an id, the earliest of these tells of all. */
    private static final List<State> TELLING = List.of(State.INACTIVE, State.PAUSING, State.ACTIVE, State.PAUSED);

    private final ListenerFinder finder;
    private volatile List<Container> all = List.of();

    public Containers(ListenerFinder finder) {
        this.finder = finder;
    }

    @Override
    public void afterSingletonsInstantiated() {
        all = finder.find();
    }

    @Override
    public Map<String, State> states() {
        var states = new TreeMap<String, State>();
        all.forEach(each ->
                states.merge(each.id(), each.state(), BinaryOperator.minBy(Comparator.comparingInt(TELLING::indexOf))));
        return Collections.unmodifiableMap(states);
    }

    @Override
    public CompletableFuture<Void> pause(String id) {
        return change(named(id), each -> each.setPaused(true));
    }

    @Override
    public CompletableFuture<Void> resume(String id) {
        return change(named(id), each -> each.setPaused(false));
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    /** Completes when that has taken effect for each, or has failed once. */
    CompletableFuture<Void> setStarted(boolean started) {
        return change(all, each -> each.setStarted(started));
    }

    void close() {
        all.forEach(Container::close);
    }

    private List<Container> named(String id) {
        List<Container> found =
                all.stream().filter(each -> each.id().equals(id)).toList();
        if (found.isEmpty()) {
            throw new IllegalArgumentException(
                    "No listener has the id " + Text.quoted(id) + ". Use one of " + states().keySet() + ".");
        }
        return found;
    }

    private static CompletableFuture<Void> change(List<Container> some, Function<Container, CompletableFuture<?>> how) {
        return CompletableFuture.allOf(some.stream().map(how).toArray(CompletableFuture<?>[]::new));
    }
}
