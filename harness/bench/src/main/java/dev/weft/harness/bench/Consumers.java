package dev.weft.harness.bench;

import java.time.Duration;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The receivers of {@link Traffic} in one process. They stay subscribed from one run to the next. */
final class Consumers {
    /** Less than the starter waits, so that the failure names the message. */
    private static final Duration PATIENCE = Duration.ofSeconds(25);

    private record Run(MessageSet messages, DeliveryCheck check) {}

    private final Set<Traffic.Kind> subscribed = EnumSet.noneOf(Traffic.Kind.class);
    private final String prefix;
    private final Consumer<Throwable> onFailure;
    private volatile @Nullable Run run;

    Consumers(String prefix, Consumer<Throwable> onFailure) {
        this.prefix = prefix;
        this.onFailure = onFailure;
    }

    void expect(ServiceBus bus, Traffic traffic, MessageSet messages) {
        run = new Run(messages, new DeliveryCheck(traffic, System::nanoTime));
        Traffic.Kind kind = traffic.kind();
        if (subscribed.add(kind)) {
            for (int receiver = 0; receiver < kind.receivers; receiver++) {
                bus.receive(kind, MessageSet.stem(prefix, kind) + "*", handler(receiver));
            }
        }
    }

    Tally awaitTally() throws InterruptedException {
        DeliveryCheck check = Objects.requireNonNull(run).check;
        long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
        while (!check.isComplete() && System.nanoTime() - deadlineNs < 0) {
            Thread.sleep(10);
        }
        return check.tally();
    }

    private ServiceBus.Handler handler(int receiver) {
        return (subject, header, payload) -> {
            try {
                Run present = Objects.requireNonNull(run);
                present.check.accept(receiver, present.messages.check(subject, header, payload));
            } catch (RuntimeException e) {
                onFailure.accept(e);
            }
        };
    }
}
