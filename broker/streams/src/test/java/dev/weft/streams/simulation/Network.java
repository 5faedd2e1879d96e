package dev.weft.streams.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.store.Outlet;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** What the brokers give their stores: requests by subject, in order between any two ends, which fail when an end goes or is cut off. */
final class Network {
    private final Agenda agenda;
    private final List<Port> ports = new ArrayList<>();
    private final Set<Exchange> open = new LinkedHashSet<>();

    /** Hears the replies to a request, and then null, whether it has ended well or not. */
    interface Replies extends Consumer<Slice> {}

    private record Service(byte[] pattern, Consumer<Call> handler) {}

    private record Listener(String subject, Consumer<Slice> taker) {}

    Network(Agenda agenda) {
        this.agenda = agenda;
    }

    Port attach(String name) {
        ports.add(new Port(name));
        return ports.get(ports.size() - 1);
    }

    /** One call. Nothing is heard of it after it has been cancelled. */
    final class Exchange implements Call {
        /** Whether the responder has ended it. */
        boolean isComplete;

        private final Port from;
        private final Port to;
        private final byte[] subject;
        private final Slice request;
        private final Replies replies;
        private Runnable listener = () -> {};
        private boolean isOver;
        private boolean isHeard = true;

        private Exchange(Port from, Port to, byte[] subject, Slice request, Replies replies) {
            this.from = from;
            this.to = to;
            this.subject = subject;
            this.request = request;
            this.replies = replies;
        }

        void cancel() {
            isHeard = false;
            isOver = true;
            open.remove(this);
            listener.run();
        }

        @Override
        public long clientId() {
            return 1;
        }

        @Override
        public byte[] subject() {
            return subject;
        }

        @Override
        public Slice request() {
            return request;
        }

        @Override
        public Pending prepare(Slice reply, boolean isLast) {
            return new Pending() {
                @Override
                public void send() {
                    pass(reply);
                    if (isLast) {
                        complete();
                    }
                }

                @Override
                public void discard() {}
            };
        }

        @Override
        public void complete() {
            pass(null);
            isOver = true;
        }

        @Override
        public boolean hasRoom() {
            return !isOver;
        }

        @Override
        public boolean isOver() {
            return isOver;
        }

        @Override
        public void onChange(Runnable changed) {
            listener = changed;
        }

        private void pass(Slice reply) {
            if (!isOver) {
                to.carry(from, () -> {
                    isComplete = reply == null && isHeard;
                    hear(reply);
                });
            }
        }

        private void hear(Slice reply) {
            if (isHeard) {
                if (reply == null) {
                    cancel();
                }
                replies.accept(reply);
            }
        }
    }

    /** A store's, or a client's. */
    final class Port implements StorePort {
        private final String name;
        private final List<Service> services = new ArrayList<>();
        private final List<Listener> listeners = new ArrayList<>();
        private final Map<Port, Long> busyUntilNs = new HashMap<>();
        private boolean isCutOff;

        private Port(String name) {
            this.name = name;
        }

        /** From the other stores. Clients still reach it. */
        void setCutOff(boolean cut) {
            isCutOff = cut;
        }

        Exchange call(String subject, Slice request, int timeoutMs, Replies replies) {
            byte[] bytes = subject.getBytes(UTF_8);
            List<Port> serving = ports.stream()
                    .filter(port -> reaches(port) && port.serviceOf(bytes) != null)
                    .toList();
            Port to = serving.isEmpty() ? this : agenda.anyOf(serving);
            var exchange = new Exchange(this, to, bytes, request, replies);
            open.add(exchange);
            carry(
                    to,
                    () -> Optional.ofNullable(to.serviceOf(bytes))
                            .ifPresentOrElse(service -> service.handler.accept(exchange), exchange::complete));
            if (timeoutMs > 0) {
                agenda.at(agenda.nowNs + timeoutMs * Agenda.MS, () -> exchange.hear(null));
            }
            return exchange;
        }

        @Override
        public String brokerName() {
            return name;
        }

        @Override
        public int maxMessageBytes() {
            return 1 << 20;
        }

        @Override
        public long memoryBytes() {
            throw new UnsupportedOperationException("A simulated store is given its limits.");
        }

        @Override
        public List<String> peerNames() {
            return ports.stream()
                    .filter(port -> !port.equals(this) && !port.isClient() && reaches(port))
                    .map(port -> port.name)
                    .toList();
        }

        @Override
        public void onPeerMet(Runnable listener) {}

        @Override
        public Registration serve(String pattern, Consumer<Call> handler) {
            var service = new Service(pattern.getBytes(UTF_8), handler);
            services.add(service);
            return () -> services.remove(service);
        }

        @Override
        public void setAway(boolean isAway) {
            throw new UnsupportedOperationException("A simulated store has no thread that could stand still.");
        }

        @Override
        public Registration capture(String pattern, Capturer capturer) {
            return () -> {};
        }

        @Override
        public Registration listen(String subject, Consumer<Slice> taker) {
            var listener = new Listener(subject, taker);
            listeners.add(listener);
            return () -> listeners.remove(listener);
        }

        @Override
        public void broadcast(String subject, byte[] payload) {
            for (Port port : ports) {
                port.listeners.stream()
                        .filter(listener -> !port.equals(this) && listener.subject.equals(subject))
                        .forEach(listener -> carry(port, () -> listener.taker.accept(Slice.of(payload))));
            }
        }

        @Override
        public void request(String subject, byte[] payload, int timeoutMs, Requester requester) {
            var answer = new AtomicReference<Slice>();
            call(subject, Slice.of(payload), timeoutMs, reply -> {
                if (reply != null) {
                    answer.set(reply);
                    requester.onReply(reply);
                } else if (answer.get() == null) {
                    requester.onFailure();
                }
            });
        }

        @Override
        public void whenKnown(Runnable action) {
            agenda.within(2, action);
        }

        @Override
        public void announce(Map<Long, List<String>> patterns, Set<Long> gone) {}

        @Override
        public void withOutlet(Consumer<Outlet> step) {}

        @Override
        public CompletionStage<Void> close() {
            ports.remove(this);
            for (Exchange each : List.copyOf(open)) {
                if (each.from.equals(this)) {
                    each.cancel();
                } else if (each.to.equals(this)) {
                    agenda.within(20, () -> each.hear(null));
                }
            }
            return CompletableFuture.completedFuture(null);
        }

        private boolean isClient() {
            return name.isEmpty();
        }

        private boolean reaches(Port other) {
            return ports.contains(this)
                    && ports.contains(other)
                    && (equals(other) || isClient() || other.isClient() || !(isCutOff || other.isCutOff));
        }

        private Service serviceOf(byte[] subject) {
            for (Service service : services) {
                if (Subjects.matches(service.pattern, subject)) {
                    return service;
                }
            }
            return null;
        }

        private void carry(Port to, Runnable arrival) {
            long atNs = busyUntilNs.merge(to, agenda.nowNs + agenda.random.nextLong(5 * Agenda.MS), Math::max);
            agenda.at(atNs, () -> {
                if (reaches(to)) {
                    arrival.run();
                }
            });
        }
    }
}
